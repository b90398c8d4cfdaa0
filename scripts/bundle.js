// Bundles src/ in the three forms that are shipped: a package, one file for Node, and a script for the executable.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

export const root = fileURLToPath(new URL('..', import.meta.url));

// Imported by libraries, and never reached from this tool. The generated API clients alone take 600 ms to load.
const UNUSED = [
  { filter: /^react-devtools-core$/, from: 'ink' },
  { filter: /^node:child_process$/, from: 'commander' },
  {
    filter: /^(\.\/gen\/index\.js|node-fetch|openid-client|js-yaml|jsonpath-plus|socks-proxy-agent|hpagent)$/,
    from: 'client-node',
  },
];

const dropUnused = {
  name: 'drop-unused',
  setup(bundler) {
    for (const { filter, from } of UNUSED) {
      bundler.onResolve({ filter }, ({ path, importer }) =>
        importer.includes(from) ? { path, namespace: 'unused' } : undefined,
      );
    }
    bundler.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: 'module.exports = {};' }));
  },
};

// esbuild makes a chunk for each set of entries that share a module, and each chunk costs --help a millisecond.
// Once every lazy entry imports the command line, all that starting needs is one chunk.
const oneStartupChunk = {
  name: 'one-startup-chunk',
  setup(bundler) {
    const lazy = new Set();
    bundler.onResolve({ filter: /^\..*\.tsx?$/ }, ({ kind, path, resolveDir }) => {
      if (kind === 'dynamic-import') lazy.add(join(resolveDir, path));
    });
    const commandLine = `import ${JSON.stringify(join(root, 'src', 'cli', 'main.ts'))};`;
    bundler.onLoad({ filter: /\.tsx?$/ }, ({ path }) =>
      lazy.has(path) ? { contents: `${readFileSync(path, 'utf8')}\n${commandLine}`, loader: 'default' } : undefined,
    );
  },
};

// Turns each import of one of Node's modules into a call of require, so that the bundle has no import statement.
const requireBuiltins = {
  name: 'require-builtins',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^.]/ }, ({ path, kind }) =>
      isBuiltin(path) && kind !== 'require-call' ? { path, namespace: 'builtin' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
  },
};

// Gives each parser the script of its worker thread as a string, since the executable has no file to start one from.
const inlineWorkers = {
  name: 'inline-workers',
  setup(bundler) {
    bundler.onLoad({ filter: /\.parser\.ts$/ }, async ({ path }) => withWorkerScript(path, await bundleWorker(path)));
  },
};

function withWorkerScript(path, script) {
  const call = 'scriptFor(import.meta.url)';
  const source = readFileSync(path, 'utf8');
  if (!source.includes(call)) throw new Error(`${path} must set its workerScript to ${call}.`);
  return { contents: source.replace(call, () => JSON.stringify(script)), loader: 'ts' };
}

async function bundleWorker(parserPath) {
  const contents = `
    import { parser } from ${JSON.stringify(parserPath)};
    import { serve } from './src/sources/input/worker.ts';
    serve(parser);`;
  const noWorkers = {
    name: 'no-workers',
    setup: (bundler) => bundler.onLoad({ filter: /\.parser\.ts$/ }, ({ path }) => withWorkerScript(path, '')),
  };
  const { outputFiles } = await build({
    ...common,
    entryPoints: [],
    stdin: { contents, resolveDir: root },
    format: 'cjs',
    write: false,
    define: { ...common.define, 'import.meta.url': '""' },
    plugins: [dropUnused, noWorkers],
  });
  return outputFiles[0].text;
}

const REQUIRE =
  "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);";

const common = {
  absWorkingDir: root,
  entryPoints: ['src/main.ts'],
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20.20',
  // Names are kept, so that a bug's trace can be read.
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 200,
  legalComments: 'none',
  metafile: true,
  logLevel: 'warning',
  define: { 'process.env.NODE_ENV': '"production"' },
  plugins: [dropUnused, inlineWorkers],
};

/** The licences of the bundled packages, which ask to travel with their code. */
function thirdPartyLicences({ inputs }) {
  const folders = new Set(
    Object.keys(inputs).flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []),
  );
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(root, folder, 'package.json'), 'utf8'));
    const own = readdirSync(join(root, folder)).find((entry) => /^licen[cs]e/i.test(entry));
    const file = own ? join(root, folder, own) : join(root, 'scripts', 'licences', `${name}.txt`);
    if (!existsSync(file)) throw new Error(`${name} ships no licence file. Save the one from its source as ${file}.`);
    return `${name} ${version} (${license})\n\n${readFileSync(file, 'utf8').trim()}`;
  });
  return `${notices.join(`\n\n${'-'.repeat(72)}\n\n`)}\n`;
}

export async function bundlePackage() {
  rmSync(join(root, 'dist'), { recursive: true, force: true });
  const { metafile } = await build({
    ...common,
    outdir: 'dist',
    splitting: true,
    plugins: [...common.plugins, oneStartupChunk],
    banner: { js: REQUIRE },
  });
  writeFileSync(join(root, 'dist', 'THIRD_PARTY_LICENSES.txt'), thirdPartyLicences(metafile));
}

/** An ES module that starts with a #! line and ends with all its licences. */
export async function bundleSingleFile() {
  const banner = { js: `#!/usr/bin/env node\n${REQUIRE}` };
  const { metafile, outputFiles } = await build({ ...common, write: false, banner });
  const licences = `${readFileSync(join(root, 'LICENSE'), 'utf8')}\n${thirdPartyLicences(metafile)}`;
  return `${outputFiles[0].text}/*\n${licences.replaceAll('*/', '* /')}*/\n`;
}

/**
 * Node's single executable runs CommonJS, and esbuild cannot write top-level await in that format. So this is an ES
 * module without imports, inside an async function.
 */
export async function bundleCommonJs() {
  const { metafile, outputFiles } = await build({
    ...common,
    write: false,
    plugins: [...common.plugins, requireBuiltins],
    define: { ...common.define, 'import.meta.url': '__moduleUrl' },
    banner: {
      js: "'use strict'; const __moduleUrl = require('node:url').pathToFileURL(__filename).href; (async () => {",
    },
    footer: { js: '})();' },
  });
  return { script: outputFiles[0].text, licences: thirdPartyLicences(metafile) };
}
