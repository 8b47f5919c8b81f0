// The reference lists all that there is and no more, and every link in the docs leads somewhere.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { API } from 'typescript/sync';
import { BINARY, ROOT } from './support/tickroom.mjs';

const compiler = new API({ cwd: ROOT });
after(() => compiler.close());
const config = join(ROOT, 'tsconfig.json');
const snapshot = compiler.createSnapshot({ openProjects: [config] });
const { checker, program } = snapshot.getConfiguredProject(config);

/** A page without its blocks of code. */
function readProse(path) {
  return readFileSync(path, 'utf8').replace(/^```.*?^```/gms, '');
}

function exportsOf(file) {
  const source = program.getSourceFile(join(ROOT, 'sdk', file));
  return checker.getExportsOfModule(checker.getSymbolAtLocation(source));
}

/** The members of an interface in `sdk/src/author`, which need not be exported. */
function membersOf(file, name) {
  const { statements } = program.getSourceFile(join(ROOT, 'sdk/src/author', file));
  const declared = statements.find((statement) => statement.name?.text === name);
  const type = checker.getDeclaredTypeOfSymbol(checker.getSymbolAtLocation(declared.name));
  return checker.getPropertiesOfType(type);
}

function commands() {
  const help = execFileSync(BINARY, ['--help'], { encoding: 'utf8' });
  const listed = help.match(/^Commands:\n(.*?)\n\n/ms)[1].matchAll(/^ {2}(\S+)/gm);
  return [...listed].map(([, name]) => ({ name })).filter(({ name }) => name !== 'help');
}

const { exports: entries } = JSON.parse(readFileSync(join(ROOT, 'sdk/package.json')));
const modules = Object.entries(entries).filter(([path]) => !path.endsWith('.json'));

for (const [heading, find] of Object.entries({
  Commands: commands,
  ...Object.fromEntries(
    modules.map(([path, to]) => [`\`tickroom${path.slice(1)}\``, () => exportsOf(to.types ?? to)]),
  ),
  Declarations: () => membersOf('declarations.ts', 'Declarations'),
  Kinds: () => membersOf('declarations.ts', 'KindDeclaration'),
  Handlers: () => membersOf('handlers.ts', 'Rules'),
  "A kind's handlers": () => membersOf('handlers.ts', 'PlayerKindRules'),
  '`world`': () => ['CommandWorld', 'ThinkWorld'].flatMap((name) => membersOf('world.ts', name)),
})) {
  test(`the reference has a row for each name under "${heading}"`, () => {
    const sections = readProse(join(ROOT, 'docs/reference.md')).split(/^#+ /m);
    const section = sections.find((text) => text.startsWith(`${heading}\n`)) ?? '';
    const listed = [...section.matchAll(/^\| \[`(\w+)/gm)].map(([, name]) => name);
    assert.deepEqual(listed.sort(), [...new Set(find().map(({ name }) => name))].sort());
  });
}

/** As GitHub makes them of the headings. */
function anchorsOf(path) {
  const anchors = [];
  for (const [, heading] of readProse(path).matchAll(/^#+ (.*)/gm)) {
    const slug = heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-');
    let anchor = slug;
    for (let repeat = 1; anchors.includes(anchor); repeat++) anchor = `${slug}-${repeat}`;
    anchors.push(anchor);
  }
  return anchors;
}

function brokenLinks(page) {
  const links = [...readProse(join(ROOT, page)).matchAll(/\]\(([^)\s:]+)\)/g)];
  const isBroken = ([, link]) => {
    const [file, anchor] = link.split('#');
    const target = join(ROOT, file ? join(dirname(page), file) : page);
    return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  };
  return links.filter(isBroken).map(([, link]) => `${page}: ${link}`);
}

test('every relative link in the docs leads to a file, and to a heading if it names one', () => {
  const docs = readdirSync(join(ROOT, 'docs')).filter((name) => name.endsWith('.md'));
  const pages = ['README.md', 'CHANGELOG.md', ...docs.map((name) => `docs/${name}`)];
  assert.deepEqual(pages.flatMap(brokenLinks), []);
});
