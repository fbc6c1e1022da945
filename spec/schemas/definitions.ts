import { probe, type ProbeTarget } from '../../src/testing/controlPlane/probe.js';

/** What an API server's OpenAPI says of the generally available built-in types. */
export interface Definitions {
  /** Such as `1.34`. */
  readonly version: string;
  /** By id, such as `io.k8s.api.core.v1.Container`. */
  readonly types: Record<string, any>;
}

export async function definitionsOf(server: ProbeTarget): Promise<Definitions> {
  const get = async (path: string) => JSON.parse((await probe(server, path)).body);
  const paths = Object.keys((await get('/openapi/v3')).paths);
  const types = {};
  for (const path of paths.filter((each) => /^(api|apis\/(\w+|.+\.k8s\.io))\/v\d+$/.test(each))) {
    Object.assign(types, (await get(`/openapi/v3/${path}`)).components.schemas);
  }
  const { major, minor } = await get('/version');
  return { version: `${major}.${minor}`, types };
}

/** The id of the type that a field refers to, if it does. */
export const referenceOf = (field): string | undefined => (field.$ref ?? field.allOf?.[0].$ref)?.split('/').at(-1);

/** `Container`, for `io.k8s.api.core.v1.Container`. */
export const nameOf = (id: string): string => id.split('.').at(-1)!;

export const fieldsOf = (type): [string, any][] => Object.entries(type.properties ?? {});
