import type { HookType } from "../context/hook.ts";

export interface FakeHook {
  readonly hookName: string;
  readonly connId?: string;
  readonly methods: object;
}

/**
 * Stands in for every connection of this type, or for `connId` alone.
 *
 * @example runDag(dag, { hooks: [fakeHook(http, { getJson: async () => [] })] })
 */
export function fakeHook<H>(
  type: HookType<H>,
  methods: NoInfer<Partial<H>>,
  connId?: string,
): FakeHook {
  return { hookName: type.name, connId, methods };
}

export function findFake(
  fakes: readonly FakeHook[],
  hookName: string,
  connId: string,
): object | undefined {
  const ofType = fakes.filter((fake) => fake.hookName === hookName);
  const fake =
    ofType.find((one) => one.connId === connId) ?? ofType.find((one) => one.connId === undefined);
  return fake?.methods;
}
