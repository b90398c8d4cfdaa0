import { stringify } from 'yaml';
import type { Gate } from '../../report/gate.ts';
import type { Presentation } from '../../report/presentation.ts';
import { serializeReport, storedOf } from '../../report/store.ts';
import type { Canvas } from '../draw/canvas.ts';
import { renderHtml } from './html/page.ts';
import { renderJunit } from './junit.ts';
import { renderMarkdown } from './markdown.ts';
import type { Format } from './names.ts';
import { renderPrometheus } from './prometheus.ts';
import { renderText } from './text.ts';

interface RenderContext {
  canvas: Canvas;
  gate: Gate;
}

/** A brief report is one line, for a log or a message. */
function renderJson(presentation: Presentation): string {
  const stored = storedOf(presentation);
  return presentation.isBrief ? `${JSON.stringify(stored)}\n` : serializeReport(stored);
}

export const RENDERERS: Record<Format, (presentation: Presentation, context: RenderContext) => string> = {
  text: (presentation, { canvas }) => renderText(presentation, canvas),
  json: renderJson,
  // YAML 1.1's rules quote a name such as "no", which kubectl and Python would read as false.
  yaml: (presentation) =>
    stringify(storedOf(presentation), { lineWidth: 0, aliasDuplicateObjects: false, version: '1.1' }),
  markdown: renderMarkdown,
  junit: (presentation, { gate }) => renderJunit(presentation, gate),
  html: renderHtml,
  prometheus: (presentation) => renderPrometheus(storedOf(presentation)),
};
