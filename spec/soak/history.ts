import type { Etcd, Stored } from './etcd.js';

/** All that etcd has stored of the soak's objects, kept through compactions. */
export class History {
  changes: Stored[] = [];
  /** How far it has been read. */
  revision = 0;

  constructor(private readonly etcd: Etcd) {}

  /** Reads what is new, and tells how many changes that was. */
  async catchUp(): Promise<number> {
    const { changes, revision } = await this.etcd.changesAfter(this.revision);
    this.changes = this.changes.concat(changes);
    this.revision = revision;
    return changes.length;
  }

  /** Forgets what a restore to `revision` has undone. */
  rewind(revision: number): void {
    this.changes = this.changes.filter((change) => change.revision <= revision);
    this.revision = revision;
  }
}
