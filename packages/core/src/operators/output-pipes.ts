import { execFile } from "node:child_process";
import { closeSync, constants, openSync } from "node:fs";
import { mkdtemp, readdir, rmdir, unlink } from "node:fs/promises";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { promisify } from "node:util";
import { MillraceError } from "../errors.ts";
import { atMost } from "../time/long-timeout.ts";

/** After a program has ended, output is awaited for at most this many short rounds. */
const DRAIN_ROUNDS = 10;
const DRAIN_ROUND_MS = 100;

/**
 * Real pipes for a program's output. Those of `spawn` are sockets, which Linux does not let a
 * program open by name, so `echo > /dev/stderr` would fail.
 */
export class OutputPipes {
  readonly stdout: Socket;
  readonly stderr: Socket;
  readonly writeEnds: readonly number[];

  private constructor(out: string, err: string) {
    this.stdout = readEnd(out);
    this.stderr = readEnd(err);
    this.writeEnds = [out, err].map((path) => openSync(path, constants.O_WRONLY));
  }

  static async open(errorFamily: string): Promise<OutputPipes> {
    let folder: string | undefined;
    try {
      folder = await mkdtemp(join(tmpdir(), "millrace-pipes-"));
      const paths = [join(folder, "out"), join(folder, "err")] as const;
      await promisify(execFile)("mkfifo", paths);
      return new OutputPipes(...paths);
    } catch (cause) {
      throw new MillraceError({
        code: `${errorFamily}/no-pipes`,
        message: `The pipes for the command's output cannot be made in ${tmpdir()}.`,
        remedy: "Point TMPDIR at a writable folder, and keep mkfifo on the PATH.",
        retryable: true,
        cause,
      });
    } finally {
      if (folder) await removePipes(folder);
    }
  }

  /** Reads what is left. A background process can hold a pipe for ever, so silence also ends it. */
  async drain(): Promise<void> {
    const pipes = [this.stdout, this.stderr];
    const closed = Promise.all(pipes.map((pipe) => new Promise((done) => pipe.on("close", done))));
    for (const fd of this.writeEnds) closeSync(fd);
    const bytesRead = (): number => this.stdout.bytesRead + this.stderr.bytesRead;
    for (let round = 0, seen = -1; round < DRAIN_ROUNDS && seen !== bytesRead(); round++) {
      seen = bytesRead();
      if (await atMost(DRAIN_ROUND_MS, closed)) break;
      // Timers run before input is polled, so a starved process gets its turn to read.
      await nextTurn();
    }
    for (const pipe of pipes) pipe.destroy();
  }
}

function readEnd(path: string): Socket {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return new Socket({ fd, readable: true, writable: false });
}

/**
 * `rm` would stat each pipe. While Node's latest stat is that of a pipe, it stops following links
 * when it resolves modules, and a package that pnpm installed no longer finds its dependencies.
 */
async function removePipes(folder: string): Promise<void> {
  for (const name of await readdir(folder)) await unlink(join(folder, name));
  await rmdir(folder);
}
