import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../../src/cluster/index.js';
import { ConfigMap } from '../../src/kinds/index.js';
import { ApiError } from '../../src/model/errors/apiError.js';
import { ConnectionError } from '../../src/model/errors/connectionError.js';
import { pick, type Random } from '../../src/testing/simulate/random.js';
import { DIRECTORY, HOME, Site } from './site.js';

const SITES = Array.from({ length: 10 }, (_, index) => `site${index}`);
const THEMES = ['light', 'dark', 'print'];
const options = { timeout: 2000 };

/** Users who create, edit and delete sites and themes, and meddle with the children, whether the server is up or not. */
export class Workload {
  /** The uids of all that it asked to have deleted. */
  readonly deleted = new Set<string>();
  private serial = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly random: Random,
  ) {}

  /** Works for as long as `meanwhile` takes. */
  async during(meanwhile: () => Promise<unknown>): Promise<void> {
    let isOver = false;
    const work = async () => {
      while (!isOver) await Promise.all([this.step().catch(ignoreOutage), sleep(100)]);
    };
    await Promise.all([meanwhile().finally(() => (isOver = true)), work()]);
  }

  private async step(): Promise<unknown> {
    const { cluster, random } = this;
    const [name, theme] = [pick(random, SITES), pick(random, THEMES)];
    const action = pick(random, [
      'pages',
      'pages',
      'pages',
      'switch',
      'theme',
      'theme',
      'edit',
      'remove',
      'delete',
    ] as const);
    const dice = random();
    const fresh = `n${this.serial++}`;

    const site = await cluster.get(Site, { namespace: HOME, name }, options);
    if (!site)
      return cluster.create(Site, { metadata: { namespace: HOME, name }, spec: { theme, pages: [fresh] } }, options);
    const { pages } = site.spec as { pages: string[] };
    const child = dice < 0.7 ? { namespace: HOME, name: `${name}-${pages[0]}` } : { namespace: DIRECTORY, name };
    switch (action) {
      case 'pages':
        return cluster.edit(
          Site,
          site,
          ({ spec }) => void (spec!.pages = [fresh, ...pages.slice(0, dice * 4)]),
          options,
        );
      case 'switch':
        return cluster.patch(Site, site, { spec: { theme } }, options);
      case 'theme': {
        const metadata = { namespace: HOME, name: theme };
        if (dice < 0.2) return this.deleteConfigMap(metadata);
        return cluster.apply(ConfigMap, { metadata, data: { colour: fresh } }, { ...options, fieldManager: 'user' });
      }
      case 'edit':
        return cluster.patch(ConfigMap, child, { data: { colour: 'meddled' } }, options);
      case 'remove':
        return this.deleteConfigMap(child);
      case 'delete':
        this.deleted.add(site.metadata.uid);
        return cluster.delete(Site, site, { ...options, propagation: dice < 0.3 ? 'Foreground' : 'Background' });
    }
  }

  private async deleteConfigMap(ref: { namespace: string; name: string }): Promise<void> {
    const object = await this.cluster.get(ConfigMap, ref, options);
    if (!object) return;
    this.deleted.add(object.metadata.uid);
    await this.cluster.delete(ConfigMap, object, options);
  }
}

function ignoreOutage(error: unknown): void {
  if (!(error instanceof ApiError || error instanceof ConnectionError)) throw error;
}
