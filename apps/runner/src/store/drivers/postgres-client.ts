import pg from "pg";

/**
 * A pool listens for the errors of its idle clients only. When the server ends one that is checked
 * out between two statements, the event would end the process. Its next statement fails in any case.
 */
export class PooledClient extends pg.Client {
  constructor(config?: pg.ClientConfig) {
    super(config);
    this.on("error", () => {});
  }
}
