const { changes, connect, defineKind } = await import(process.env.RXKUBE_ENTRY);

const OPTIONS = {
  keepManagedFields: { keepManagedFields: true },
  index: { indexes: { node: (pod) => pod.spec.nodeName } },
  // It keeps nearly all, which costs the most.
  transform: { transform: ({ metadata: { annotations, ...metadata }, ...rest }) => ({ ...rest, metadata }) },
  keysOnly: { transform: ({ data }) => ({ keys: Object.keys(data) }) },
};

export function watch(kind, onChange, variant) {
  const snapshots$ = connect().reflect(defineKind(kind), OPTIONS[variant]);
  return snapshots$.pipe(changes()).subscribe(({ before, after }) => onChange(after ?? before));
}
