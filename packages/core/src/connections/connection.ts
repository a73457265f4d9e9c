/** Where a service is and how to sign in, with Airflow's fields. */
export interface Connection {
  readonly connType: string;
  readonly host: string | null;
  readonly port: number | null;
  readonly login: string | null;
  readonly password: string | null;
  readonly schema: string | null;
  readonly extra: Readonly<Record<string, unknown>> | null;
  readonly description: string | null;
}

/** What a hook's schema validates: the extras, overlaid with those of the fields that are set. */
export function connectionSettings(connection: Connection): Record<string, unknown> {
  const { extra, description: _description, ...fields } = connection;
  const given = Object.entries(fields).filter(([, value]) => value !== null);
  return { ...extra, ...Object.fromEntries(given) };
}

/** The way back: whatever is not one of the fields is an extra. */
export function connectionFromSettings(settings: Record<string, unknown>): Connection {
  const { connType, host, port, login, password, schema, extra, ...others } =
    settings as Partial<Connection>;
  return {
    connType: connType ?? "generic",
    host: host ?? null,
    port: port ?? null,
    login: login ?? null,
    password: password ?? null,
    schema: schema ?? null,
    extra: { ...others, ...extra },
    description: null,
  };
}
