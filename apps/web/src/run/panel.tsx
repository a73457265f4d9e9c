import { Maximize2, Minimize2, StickyNote, X } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { navigate } from "wouter/use-browser-location";
import { pathWithin, type Place, setSearch, useSearchValues } from "../ui/address.ts";
import { IconButton } from "../ui/controls.tsx";

export type RunPlace = Place & { readonly run: string };

export function Panel({
  place: { dag, view, run },
  title,
  children,
}: {
  place: Place;
  title: ReactNode;
  children: ReactNode;
}): ReactNode {
  const { wide } = useSearchValues();
  const close = (): void => navigate(pathWithin({ dag, view, run: view && run }));
  useEffect(() => {
    const closeOnEscape = ({ key, target }: KeyboardEvent): void => {
      if (
        key === "Escape" &&
        !document.querySelector("dialog") &&
        !(target instanceof HTMLInputElement)
      )
        close();
    };
    addEventListener("keydown", closeOnEscape);
    return () => removeEventListener("keydown", closeOnEscape);
  });
  return (
    <section className="panel" aria-labelledby="panel-title">
      <div className="panel-title">
        <h2 id="panel-title">{title}</h2>
        <IconButton
          icon={wide ? Minimize2 : Maximize2}
          label={wide ? "Narrow the panel" : "Widen the panel"}
          data-desktop
          onClick={() => setSearch({ wide: wide ? undefined : 1 })}
        />
        <IconButton icon={X} label="Close the panel" onClick={close} />
      </div>
      {children}
    </section>
  );
}

export function Note({ note }: { note: string | null }): ReactNode {
  return (
    note && (
      <div className="notice">
        <StickyNote />
        <div>{note}</div>
      </div>
    )
  );
}
