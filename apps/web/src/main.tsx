import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queries } from "./api/queries.ts";
import { App } from "./shell/app.tsx";
import "./styles/index.css";
import { startClock } from "./ui/time.tsx";

// After an upgrade, the files that this page would load next are gone.
addEventListener("vite:preloadError", () => {
  if (performance.now() > 10_000) location.reload();
});

startClock();
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
