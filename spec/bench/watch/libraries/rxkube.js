const { changes, connect, defineKind } = await import(process.env.RXKUBE_ENTRY);

/** A light transform drops little of a pod, and a heavy one nearly all. */
const OPTIONS = {
  keepManagedFields: { keepManagedFields: true },
  index: { indexes: { node: (pod) => pod.spec.nodeName } },
  lightTransform: { transform: ({ metadata: { annotations, ...metadata }, ...rest }) => ({ ...rest, metadata }) },
  heavyTransform: {
    transform: ({ spec, status }) => ({ spec: { nodeName: spec.nodeName }, status: { phase: status.phase } }),
  },
  keysOnly: { transform: ({ data }) => ({ keys: Object.keys(data) }) },
};

export function watch(kind, onChange, variant) {
  const snapshots$ = connect().reflect(defineKind(kind), OPTIONS[variant]);
  return snapshots$.pipe(changes()).subscribe(({ before, after }) => onChange(after ?? before));
}
