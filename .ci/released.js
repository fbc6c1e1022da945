// Compiles what spec/released keeps of each release against today's source, in one program. See the README there.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import ts from 'typescript';
import { entryPoints } from './entryPoints.js';
import { comparisonModule, exportAt, lostMembers, parseReport } from './releasedApi.js';

/** What a release refused may become legal. */
const UNUSED_EXPECT_ERROR = 2578;

const root = resolve('spec/released');
const versions = readdirSync(root).filter((name) => /^\d+\.\d+\.\d+$/.test(name));
const problems = versions.length > 0 ? [] : ['spec/released holds no release.'];

/** Writes the comparison module of each entry point of a release. */
function writeComparisons(version) {
  const [from, to] = [join(root, version, 'api'), resolve('.cache/released', version)];
  const reports = readdirSync(from).map((file) =>
    parseReport(file.replace('.txt', '').replace('-', '/'), readFileSync(join(from, file), 'utf8')),
  );
  mkdirSync(to, { recursive: true });
  return reports.map((report) => {
    const { specifier } = report;
    const title = `${specifier} ${version}`;
    if (!entryPoints.some((today) => today.specifier === specifier)) problems.push(`${title}: not in package.json`);
    const path = join(to, `${specifier.replace('/', '-')}.ts`);
    writeFileSync(path, comparisonModule(report, reports));
    return { path, title };
  });
}

const comparisons = versions.flatMap(writeComparisons);
const programs = versions.flatMap((version) => ts.sys.readDirectory(join(root, version), ['.ts']));

const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
const { options } = ts.parseJsonConfigFileContent(config, ts.sys, resolve());
const program = ts.createProgram([...comparisons.map(({ path }) => path), ...programs], options);
const host = ts.createCompilerHost(options);

// Errors in the source itself are left to `npm run typecheck`.
const errorsOf = (file) =>
  [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)].filter(
    ({ code }) => code !== UNUSED_EXPECT_ERROR,
  );

for (const { path, title } of comparisons) {
  const module = program.getSourceFile(path);
  for (const error of errorsOf(module)) {
    problems.push(`${title}: ${exportAt(module, error.start) ?? 'exports'}: ${ts.formatDiagnostic(error, host)}`);
  }
  for (const member of lostMembers(module, program.getTypeChecker())) problems.push(`${title}: ${member} is gone`);
}
for (const path of programs) {
  for (const error of errorsOf(program.getSourceFile(path))) problems.push(ts.formatDiagnostic(error, host));
}

if (problems.length > 0) {
  for (const problem of problems) console.error(problem.trimEnd());
  console.error('\nA program written against a release no longer compiles. See spec/released/README.md.');
  process.exitCode = 1;
} else {
  console.log(
    `${comparisons.length} API reports and ${programs.length} files of ${versions.join(', ')} still compile.`,
  );
}
