import { defineDiagnosis } from '../diagnosis.ts';
import { describeErrors, type Errors } from '../facts/errors.ts';
import { kubectl, look, runCheck } from '../fix.ts';

export const execFormat = defineDiagnosis({
  title: 'A binary does not fit the node',
  meaning:
    'The kernel refuses to run a file: it was built for another CPU or system, is a script without a #! line, or is an error page saved in place of a download.',
  subject: 'the file, where the log names it',
  rule: 'Critical when a log shows the refusal, or a shell reading a binary as a script.',
  causes: ['scheduler-crashing'],
  takes: ['exec-errors'],
  diagnose(fact: Errors<'exec-errors'>) {
    const { names, namespace } = fact;
    return {
      severity: 'critical',
      subject: names.file ?? 'a binary',
      ...describeErrors(`${names.file ?? "A container's program"} cannot run on this machine`, fact),
      fixes: [
        look(
          'Compare its OS and CPU with those of the nodes',
          kubectl`get nodes -L kubernetes.io/os,kubernetes.io/arch`,
        ),
        runCheck('schedulers', 'If it is a scheduler, confirm it and see the pods that it strands', namespace),
      ],
    };
  },
});
