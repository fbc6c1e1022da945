// Turns the API reports of a release into TypeScript modules that compile only while today's package is compatible.
//
// Each released declaration is compared with today's on its own: the exported types that it mentions are today's, and
// have comparisons of their own. So an error names the declaration that changed, and not everything that uses it.
import ts from 'typescript';

/** Members whose type may accept more than it did. */
const MAY_WIDEN = { RecordedRequest: ['subresource'], RequestPattern: ['subresource'] };

/** Users write options and the library reads them, so any option may accept more than it did. */
const isOptions = (name) => name.endsWith('Options');

const isType = (node) => ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node);
const nameNodeOf = (node) => (ts.isVariableStatement(node) ? node.declarationList.declarations[0].name : node.name);

/** The imports and declarations of a report. A declaration has `exported`, its public name, if it is an export. */
export function parseReport(specifier, markdown) {
  const code = /^```ts\n([^]*)^```/m.exec(markdown)[1];
  const { statements } = ts.createSourceFile('report.ts', code, ts.ScriptTarget.Latest, true);
  const renamed = new Map(
    statements
      .filter(ts.isExportDeclaration)
      .flatMap(({ exportClause }) => exportClause.elements)
      .map(({ propertyName, name }) => [(propertyName ?? name).text, name.text]),
  );
  const declarations = statements
    .filter((node) => !ts.isImportDeclaration(node) && !ts.isExportDeclaration(node))
    .map((node) => {
      const name = nameNodeOf(node).text;
      const hasExport = node.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword);
      return { node, name, exported: hasExport ? name : renamed.get(name) };
    });
  return { specifier, imports: statements.filter(ts.isImportDeclaration), declarations };
}

/** The module for `report`, with one namespace for each released export. `reports` are all those of the release. */
export function comparisonModule(report, reports) {
  const imports = new Set(report.imports.map((node) => node.getText()));
  const body = report.declarations.map((declaration, index) => {
    const { node, name, exported } = declaration;
    const home = exported ? report : reports.find((other) => other.declarations.some((one) => one.exported === name));
    if (!home) return `declare ${node.getText()}`;
    imports.add(`import type { ${exported ?? name} as ${name} } from '${home.specifier}';`);
    if (!exported) return '';
    const lines = [`declare ${releasedCopyOf(node)}`, ...comparisonsOf(declaration)];
    return `namespace ${exported}$${index} {\n${lines.join('\n')}\n}`;
  });
  return [`import * as entryPoint from '${report.specifier}';`, ...imports, ...body].join('\n');
}

/** The declaration under the name `Released`. Methods become properties, whose parameters TypeScript checks strictly. */
function releasedCopyOf(node) {
  const name = nameNodeOf(node);
  const edits = [[name.getStart(), name.end, 'Released']];
  for (const member of ts.isInterfaceDeclaration(node) ? node.members.filter(ts.isMethodSignature) : []) {
    const { end } = member.questionToken ?? member.name;
    edits.push([end, end, ': {'], [member.end, member.end, '};']);
  }
  const { text } = node.getSourceFile();
  return edits
    .reduceRight((edited, [from, to, put]) => edited.slice(0, from) + put + edited.slice(to), text.slice(0, node.end))
    .slice(node.getStart())
    .replace(/^export /, '');
}

function comparisonsOf({ node, name, exported }) {
  if (!isType(node)) return [`const stillUsable: typeof Released = entryPoint.${exported};`];

  const all = [...(node.typeParameters ?? [])];
  const required = all.filter((parameter) => !parameter.default);
  // The second comparison is of the type parameters' defaults.
  return (required.length < all.length ? [all, required] : [all]).map((parameters) => {
    const listOf = (textOf) => (parameters.length > 0 ? `<${parameters.map(textOf).join(', ')}>` : '');
    const declared = listOf((parameter) => parameter.getText().slice(parameter.name.getStart() - parameter.getStart()));
    const given = listOf((parameter) => parameter.name.text);
    const widening = MAY_WIDEN[exported]?.map((member) => `'${member}'`).join(' | ');
    const readable = widening ? `Omit<Released${given}, ${widening}>` : `Released${given}`;
    return [
      `${declared}(released: Released${given}, today: ${name}${given}) => {`,
      `  const stillAccepted: ${name}${given} = released;`,
      isOptions(exported) ? '' : `  const stillUnderstood: ${readable} = today;`,
      '};',
    ].join('\n');
  });
}

/** The export that the code at `position` of a comparison module is about, if any. */
export function exportAt(module, position) {
  const namespace = module.statements.find((node) => ts.isModuleDeclaration(node) && position < node.end);
  return namespace && namespace.pos <= position ? namespace.name.text.replace(/\$\d+$/, '') : undefined;
}

/** The members that released types had and today's lack. Assignability cannot tell that an optional one has gone. */
export function lostMembers(module, checker) {
  const casesOf = (type) => (type.isUnion() ? type.types : [type]);

  function* lost(released, today, path, depth) {
    if (released === today || depth === 0) return;
    for (const before of casesOf(released)) {
      if (!(before.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) continue;
      const successors = casesOf(today).filter((after) => checker.isTypeAssignableTo(before, after));
      // With no successor the compiler has reported an error already.
      if (successors.length === 0 || successors.includes(before)) continue;
      for (const member of checker.getPropertiesOfType(before)) {
        const kept = successors
          .flatMap((after) => checker.getPropertiesOfType(after))
          .find(({ escapedName }) => escapedName === member.escapedName);
        const title = `${path}.${member.name}`;
        if (kept) yield* lost(checker.getTypeOfSymbol(member), checker.getTypeOfSymbol(kept), title, depth - 1);
        else yield title;
      }
    }
  }

  return module.statements.filter(ts.isModuleDeclaration).flatMap(({ body }) => {
    const comparison = body.statements.find(ts.isExpressionStatement)?.expression;
    if (!comparison) return [];
    const [released, today] = comparison.parameters.map((parameter) => checker.getTypeAtLocation(parameter));
    // Four levels reach the deepest member that a report spells out, and stop before Kubernetes' own models do.
    return [...lost(released, today, exportAt(module, body.pos), 4)];
  });
}
