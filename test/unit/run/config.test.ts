import { expect, it } from 'vitest';
import { thresholdsWith } from '../../../src/diagnoses/list.ts';
import { parseConfig } from '../../../src/run/config.ts';

it('changes the thresholds that it names, and no others', () => {
  const defaults = thresholdsWith();
  const { thresholds } = parseConfig(
    'thresholds:\r\n  jobs-piled-up:\r\n    warningCount: 1000\r\n  watch-cut:\r\n',
    'c.yaml',
  );
  expect(thresholds).toEqual({ ...defaults, 'jobs-piled-up': { ...defaults['jobs-piled-up'], warningCount: 1000 } });
});

it.each(['', '# nothing yet\n', '---\nignore:\n', '{}'])('takes %j as the defaults', (text) => {
  expect(parseConfig(text, 'c.yaml')).toEqual({ thresholds: thresholdsWith(), ignore: [] });
});

it.each([
  ['treshold: {}\nignore: []', 'c.yaml:1:1: treshold is not a known key. Did you mean thresholds?'],
  [
    'thresholds:\n  jobs-piled-up:\n    warningCount: many',
    'c.yaml:3:5: thresholds.jobs-piled-up.warningCount must be a plain number above 0',
  ],
  ['thresholds:\n  jobs-piled-up: {warningCount: -1}', 'c.yaml:2:19: '],
  ['thresholds:\n  jobs-piled-up: 500', 'c.yaml:2:3: thresholds.jobs-piled-up must be a mapping'],
  [
    'ignore:\n- code: watch-cut\n  reason: ok\n- code: watchcut\n  reason: ok',
    'c.yaml:4:3: ignore[1].code is not a finding code. Did you mean watch-cut?',
  ],
  ['ignore:\n- code: watch-cut', 'c.yaml:2:3: ignore[0].reason is required'],
  ['ignore:\n- reason: all of it', 'c.yaml:2:3: ignore[0] needs a code, a subject, a namespace, a user or a workload'],
  ['ignore:\n- {workload: cart, reason: known}', 'ignore[0].workload must be namespace/name'],
  ['ignore:\n- subject: *.example.com\n  reason: ok', 'quote a pattern that starts with *'],
  ['ignore: []\nignore: []', 'c.yaml:2:1: Map keys must be unique'],
  ['- a list', 'c.yaml:1:1: the file must be a mapping'],
])('refuses %j with its place', (text, message) => {
  expect(() => parseConfig(text, 'c.yaml')).toThrow(message);
});
