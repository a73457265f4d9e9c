import { randomUUID } from "node:crypto";
import pg from "pg";
import { onTestFinished } from "vitest";

export const postgresUrl = process.env.MILLRACE_TEST_POSTGRES_URL;

export async function query(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

/** The URL of an empty database, which is dropped when the test ends. */
export async function newDatabase(server = postgresUrl) {
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await query(server, `create database ${name}`);
  onTestFinished(() => query(server, `drop database ${name} with (force)`).then(() => {}));
  return Object.assign(new URL(server), { pathname: name }).href;
}
