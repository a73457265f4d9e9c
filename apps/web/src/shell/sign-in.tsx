import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { api } from "../api/client.ts";
import { queries, SESSION_KEY } from "../api/queries.ts";
import { useTitle } from "../ui/address.ts";
import { Field } from "../ui/controls.tsx";
import { Failure } from "../ui/feedback.tsx";
import logo from "./logo.svg";

export function SignIn(): ReactNode {
  useTitle("Sign in");
  const [username, setUsername] = useState("");
  const [password, setPassword] = useState("");
  const { mutate, error, isPending } = useMutation({
    mutationFn: (token?: string) =>
      token
        ? api("POST /auth/link", { body: { token } })
        : api("POST /auth/session", { body: { username, password } }),
    onSuccess: () => queries.invalidateQueries({ queryKey: SESSION_KEY }),
  });

  useEffect(() => {
    // Nothing that the last user saw is left for the next.
    queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== SESSION_KEY[0] });
    const followLink = (): void => {
      const token = location.pathname === "/sign-in" && location.hash.slice(1);
      if (!token) return;
      history.replaceState(null, "", location.pathname);
      mutate(token);
    };
    followLink();
    addEventListener("hashchange", followLink);
    return () => removeEventListener("hashchange", followLink);
  }, [mutate]);

  return (
    <main className="sign-in">
      <form
        className="card"
        onSubmit={(event) => {
          event.preventDefault();
          mutate(undefined);
        }}
      >
        <img src={logo} alt="" />
        <h1>Sign in to Millrace</h1>
        <Field
          label="Username"
          autoComplete="username"
          autoFocus
          required
          value={username}
          onChange={setUsername}
        />
        <Field
          label="Password"
          type="password"
          autoComplete="current-password"
          required
          value={password}
          onChange={setPassword}
        />
        <Failure error={error} />
        <button type="submit" className="primary" disabled={isPending}>
          Sign in
        </button>
      </form>
      <p>
        The first start printed a password for <code>admin</code>. For a link that needs none, run{" "}
        <code>millrace users link admin</code>
      </p>
    </main>
  );
}
