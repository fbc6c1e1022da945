import { describe, expect, it, jest } from '@jest/globals';
import { messageOf } from '../../src/model/errors/errors.js';
import * as model from '../../src/model/index.js';

const { ApiError, TerminalError, isAlreadyExists, isConflict, isForbidden, isNotFound } = model;
const request = { cluster: 'east', verb: 'get', path: '/api/v1/nodes/a' };

describe('ApiError', () => {
  it("names the request, the cluster and the server's cause", () => {
    const status = { reason: 'Forbidden', message: 'no access' };
    const error = new ApiError({ ...request, code: 403, status, hint: 'check RBAC', retryAfter: 5 });
    expect(error.message).toBe('get /api/v1/nodes/a on cluster "east": 403 Forbidden: no access (check RBAC)');
    expect(error).toMatchObject({
      ...request,
      name: 'ApiError',
      code: 403,
      reason: 'Forbidden',
      status,
      retryAfter: 5,
    });
  });

  it('takes its reason from the code when the server gives none', () => {
    expect([404, 418].map((code) => new ApiError({ ...request, code, status: { reason: '' } }).reason)).toEqual([
      'NotFound',
      'Unknown',
    ]);
  });

  it('is told apart by the guards, the two kinds of 409 too', () => {
    const errors = [{ code: 404 }, { code: 409 }, { code: 409, status: { reason: 'AlreadyExists' } }, { code: 403 }];
    const candidates = [...errors.map((init) => new ApiError({ ...request, ...init })), { code: 404 }, undefined];
    [isNotFound, isConflict, isAlreadyExists, isForbidden].forEach((guard, position) => {
      expect(candidates.map(guard)).toEqual(candidates.map((_, i) => i === position));
    });
  });
});

describe('instanceof', () => {
  it('recognises the errors of another copy of rxkube, and still tells the classes apart', async () => {
    jest.resetModules();
    const other = await import('../../src/model/index.js');
    expect(other.ApiError).not.toBe(ApiError);
    const errors = [
      new other.ApiError({ ...request, code: 404 }),
      new other.TerminalError(),
      new other.KubeConfigError(),
    ];
    [ApiError, TerminalError, model.KubeConfigError].forEach((type, position) => {
      expect(errors.map((error) => error instanceof type)).toEqual(errors.map((_, i) => i === position));
    });
    expect(isNotFound(errors[0])).toBe(true);
  });

  it("keeps its usual meaning for a user's subclass", () => {
    class BadSpec extends TerminalError {}
    expect([new BadSpec() instanceof TerminalError, new BadSpec() instanceof BadSpec]).toEqual([true, true]);
    expect(new TerminalError() instanceof BadSpec).toBe(false);
  });

  it('is false for what is no object', () => {
    expect([null, undefined, 'a'].some((value: any) => value instanceof TerminalError)).toBe(false);
  });
});

it('messageOf gives text for anything that is thrown', () => {
  const thrown = [new Error('a'), { message: 'b' }, 'c', new RangeError(), undefined, Object.create(null)];
  expect(thrown.map(messageOf)).toEqual(['a', 'b', 'c', 'RangeError', 'undefined', 'an error with no message']);
});
