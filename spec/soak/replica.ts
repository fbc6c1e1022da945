import { spawn, type ChildProcess } from 'node:child_process';
import { on, once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import type { Question } from './operator.js';

const PATIENCE = 60_000;

/** One process of operator.ts, and its successors. Their output goes to the file `log`. */
export class Replica {
  private child!: ChildProcess;
  private asked = 0;

  constructor(
    readonly identity: string,
    private readonly files: { program: string; kubeConfig: string; log: string },
  ) {}

  async start(): Promise<void> {
    const { program, kubeConfig, log } = this.files;
    const output = openSync(log, 'a');
    // Without compilers, and with all functions parsed at the start, the heap does not grow as the code warms up.
    const args = [
      '--expose-gc',
      '--no-opt',
      '--no-sparkplug',
      '--no-lazy',
      '--no-flush-bytecode',
      '--no-lazy-feedback-allocation',
      program,
      this.identity,
      kubeConfig,
    ];
    this.child = spawn(process.execPath, args, { stdio: ['ignore', output, output, 'ipc'] });
    closeSync(output);
    await once(this.child, 'message', { signal: AbortSignal.timeout(PATIENCE) });
  }

  get isRunning(): boolean {
    return this.child?.exitCode === null && this.child.signalCode === null;
  }

  async ask(question: Question): Promise<any> {
    if (!this.isRunning) throw new Error(`${this.identity} has ended by itself`);
    const id = this.asked++;
    const messages = on(this.child, 'message', { signal: AbortSignal.timeout(PATIENCE), close: ['exit'] });
    this.child.send({ id, question });
    for await (const [message] of messages) if (message.id === id) return message.answer;
  }

  freeze(): void {
    this.child.kill('SIGSTOP');
  }

  thaw(): void {
    this.child.kill('SIGCONT');
  }

  async kill(): Promise<void> {
    if (this.isRunning) await this.end('SIGKILL');
  }

  /** Stops it as Kubernetes would, and fails unless it drains and exits. */
  async terminate(): Promise<void> {
    const code = await this.end('SIGTERM').catch(() => 'no exit');
    if (code !== 0) throw new Error(`${this.identity} answered SIGTERM with ${code}`);
  }

  private async end(signal: NodeJS.Signals): Promise<number | string> {
    const exit = once(this.child, 'exit', { signal: AbortSignal.timeout(PATIENCE) });
    this.child.kill(signal);
    const [code, bySignal] = await exit;
    return code ?? bySignal;
  }
}
