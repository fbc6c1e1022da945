import { describe, expect, it, jest } from '@jest/globals';
import { Mapping } from '../../src/kubeconfig/mapping.js';

const isatty = jest.fn<() => boolean>();
jest.unstable_mockModule('node:tty', () => ({ isatty }));
const { execSettingsOf } = await import('../../src/kubeconfig/execSettings.js');

function isInteractive(interactiveMode: string | undefined, atTerminal: boolean) {
  isatty.mockReturnValue(atTerminal);
  return execSettingsOf(new Mapping({ command: 'login', interactiveMode }, { label: 'config' })).interactive;
}

describe('an exec plugin', () => {
  it('gets the terminal, unless its interactiveMode is Never', () => {
    const modes = ['Never', 'IfAvailable', 'Always', undefined];
    expect(modes.map((mode) => isInteractive(mode, true))).toEqual([false, true, true, true]);
  });

  it('runs without a terminal, unless its interactiveMode is Always', () => {
    expect(['Never', 'IfAvailable'].map((mode) => isInteractive(mode, false))).toEqual([false, false]);
    expect(() => isInteractive('Always', false)).toThrow('is Always, but standard input is not a terminal');
  });
});
