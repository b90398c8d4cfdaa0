import { defineConfig } from 'vitest/config';

/** These stage traffic at a known rate, which a lab that is starting beside them would disturb. */
const PACED = ['test/cluster/sources/load/*.test.ts'];
/** This one takes both cores for a minute to stage. */
const ALONE = ['test/cluster/sources/ordinary-cluster.test.ts'];
/** Soaks and repeated runs, for `.ci/run --full`. */
const LONG = ['test/long/**/*.test.ts'];

const LIMITS = { maxConcurrency: 8, testTimeout: 120_000, hookTimeout: 180_000 };
const ON_THE_LAB = {
  ...LIMITS,
  globalSetup: 'test/lab/global-setup.ts',
  // Several control planes share the cores, and one that stalls can spoil a test's rates. A retry shows in the output.
  retry: process.env.LAB_NO_SKIPS ? 1 : 0,
};

export default defineConfig({
  test: {
    reporters: ['default', './test/lab/reporter.ts'],
    projects: [
      { test: { ...LIMITS, name: 'unit', include: ['test/unit/**/*.test.{ts,tsx}'], maxWorkers: 3 } },
      // Cluster tests mostly wait, so more files than cores can run at once.
      {
        test: {
          ...ON_THE_LAB,
          name: 'side by side',
          include: ['test/cluster/**/*.test.ts'],
          exclude: [...PACED, ...ALONE],
          maxWorkers: 3,
        },
      },
      { test: { ...ON_THE_LAB, name: 'paced', include: PACED, maxWorkers: 2, sequence: { groupOrder: 1 } } },
      { test: { ...ON_THE_LAB, name: 'alone', include: ALONE, sequence: { groupOrder: 2 } } },
      {
        test: {
          ...ON_THE_LAB,
          name: 'long',
          include: process.env.LAB_FULL ? LONG : [],
          maxWorkers: 1,
          sequence: { groupOrder: 3 },
        },
      },
    ],
  },
});
