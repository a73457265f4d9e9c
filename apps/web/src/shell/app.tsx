import { useQuery } from "@tanstack/react-query";
import { Compass } from "lucide-react";
import { type ReactNode, useLayoutEffect } from "react";
import { Link, Redirect } from "wouter";
import { usePathname } from "wouter/use-browser-location";
import { api, ApiError } from "../api/client.ts";
import { SESSION_KEY } from "../api/queries.ts";
import { type Session, SessionContext } from "../api/session.ts";
import { DagPage } from "../dag/dag-page.tsx";
import { placeOf } from "../ui/address.ts";
import { Boundary, Empty, Loaded } from "../ui/feedback.tsx";
import { Page } from "../ui/layout.tsx";
import { theme } from "../ui/preferences.ts";
import { PAGES } from "./pages.ts";
import { Shell } from "./shell.tsx";
import { SignIn } from "./sign-in.tsx";

async function readSession(): Promise<Session | null> {
  try {
    return await api("GET /auth/session", {});
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) return null;
    throw error;
  }
}

export function App(): ReactNode {
  const path = usePathname();
  const chosenTheme = theme.use();
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = chosenTheme;
  }, [chosenTheme]);
  const session = useQuery({
    queryKey: SESSION_KEY,
    queryFn: readSession,
    refetchInterval: ({ state }) => (state.error ? 2000 : false),
  });
  return (
    <Loaded query={session}>
      {(user) => {
        if (!user) return <SignIn />;
        if (path === "/sign-in") return <Redirect to="/" replace />;
        return (
          <SessionContext value={user}>
            <Shell>
              <Boundary key={placeOf(path)?.dag ?? path}>
                <Content path={path} />
              </Boundary>
            </Shell>
          </SessionContext>
        );
      }}
    </Loaded>
  );
}

function Content({ path }: { path: string }): ReactNode {
  const place = placeOf(path);
  if (place) return <DagPage place={place} />;
  const page = PAGES.find((each) => each.path === path);
  if (page) return <page.Content />;
  return (
    <Page title="Not found">
      <Empty icon={Compass} title="There is no page at this address">
        <Link href="/">Go to the DAGs</Link>
      </Empty>
    </Page>
  );
}
