import { TerminalError } from 'rxkube';

/** Only the app's author can mend this, so it is not retried. Their edit of the app or its Secret starts a new run. */
export class Blocked extends TerminalError {
  override readonly name = 'Blocked';

  constructor(
    readonly reason: 'CredentialsMissing' | 'InvalidCredentials' | 'InvalidSpec',
    message: string,
  ) {
    super(message);
  }
}
