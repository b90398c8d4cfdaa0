import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Debian 13. Its etcd 3.5 also runs on Debian 12. */
const SUITE = 'trixie';
const KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';

/** The mirror that the system's own sources name. */
function debianMirror(): string {
  const query = ['indextargets', '--no-release-info', '--format', '$(REPO_URI)'];
  const mirrors = execFileSync('apt-get', query, { encoding: 'utf8' }).split('\n');
  const mirror = mirrors.find((uri) => /\/debian\/?$/.test(uri));
  if (!mirror) throw new Error("apt's sources name no Debian mirror");
  return mirror;
}

/** Unpacks Debian's etcd and etcdctl into `folder`. It needs no root, and leaves the system's packages alone. */
export function unpackDebianEtcd(folder: string): void {
  const mirror = debianMirror();
  mkdirSync(dirname(folder), { recursive: true });
  const work = mkdtempSync(`${folder}-download-`);
  const run = (program: string, ...args: string[]): unknown => execFileSync(program, args, { cwd: work });
  const settings = [
    `Dir::Etc::sourcelist=${join(work, 'sources.list')}`,
    'Dir::Etc::sourceparts=/dev/null',
    `Dir::State::lists=${join(work, 'lists')}`,
    `Dir::Cache=${join(work, 'cache')}`,
  ].flatMap((setting) => ['-o', setting]);
  try {
    for (const name of ['lists', 'cache']) mkdirSync(join(work, name));
    writeFileSync(join(work, 'sources.list'), `deb [signed-by=${KEYRING}] ${mirror} ${SUITE} main\n`);
    run('apt-get', ...settings, '-qq', 'update');
    run('apt-get', ...settings, '-qq', 'download', 'etcd-server', 'etcd-client');
    for (const file of readdirSync(work).filter((name) => name.endsWith('.deb'))) run('dpkg-deb', '-x', file, 'root');
    renameSync(join(work, 'root', 'usr', 'bin'), folder);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
