import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chromium, type Browser } from 'playwright-core';
import { findBinary } from '../../src/testing/controlPlane/binaries.js';

export const executablePath = ['chromium', 'chromium-browser', 'google-chrome'].map(findBinary).find(Boolean);

/** A browser that reaches nothing but 127.0.0.1. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({
    executablePath,
    // Chromium does not start as root with its sandbox.
    chromiumSandbox: process.getuid?.() !== 0,
    args: [
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-gpu',
      '--disable-quic',
      '--disable-sync',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
}

/** Runs the demo in a process of its own, which the caller must end. */
export function startDemo(...flags: string[]) {
  const args = ['--import=tsx', 'demos/main.ts', 'dashboard', ...flags];
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  return { child, url: once(child.stdout, 'data').then(([line]) => /http\S+/.exec(line)![0]) };
}
