import {
  Background,
  BaseEdge,
  type Edge,
  type EdgeProps,
  getBezierPath,
  Controls,
  Handle,
  MarkerType,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
} from "@xyflow/react";
import "@xyflow/react/dist/base.css";
import { ChevronDown, ChevronRight, Network } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { Link } from "wouter";
import { useApi } from "../api/queries.ts";
import { pathWithin, type Place, setSearch, useSearchValues } from "../ui/address.ts";
import { Empty, FailedView, Loaded } from "../ui/feedback.tsx";
import { counted, formatSeconds } from "../ui/format.ts";
import { mostPressing, Square, type State } from "../ui/state.tsx";
import { useChosenRun } from "./chosen-run.tsx";
import { type Arrow, type Box, layOut } from "./graph-layout.ts";
import { toggled } from "./groups.ts";
import type { Run } from "./runs.ts";

/** Laying out more takes seconds, so it waits to be asked. */
const DRAWN_AT_ONCE = 500;

export default function GraphView({ place }: { place: Place }): ReactNode {
  const { run, isLoading, error, picker } = useChosenRun(place);
  const [isAsked, setAsked] = useState(false);
  const version = run?.dag_versions.at(-1)?.version_number;
  const query = useApi(
    "GET /api/ui/dags/{dag_id}/graph",
    { params: { dag_id: place.dag }, query: { version } },
    { enabled: !isLoading, isFixed: version !== undefined },
  );
  if (error) return <FailedView error={error} />;
  return (
    <>
      {picker && <div className="view-head">{picker}</div>}
      <Loaded query={query}>
        {(tasks) =>
          tasks.length <= DRAWN_AT_ONCE || isAsked ? (
            <Drawing
              key={`${version} ${Boolean(place.task)}`}
              tasks={tasks}
              run={run}
              place={place}
            />
          ) : (
            <Empty icon={Network} title={`This DAG has ${counted(tasks.length, "task")}`}>
              <p>Drawing them may take a while.</p>
              <button type="button" onClick={() => setAsked(true)}>
                Draw the graph
              </button>
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

type BoxNode = Node<{
  box: Box;
  state: State | undefined;
  detail: string;
  href: string | undefined;
  isCurrent: boolean;
}>;

const NODE_TYPES = { box: BoxView };
const EDGE_TYPES = { default: ArrowView };
const IS_UPRIGHT = innerWidth < 800;
const [IN, OUT] = IS_UPRIGHT ? [Position.Top, Position.Bottom] : [Position.Left, Position.Right];

function Drawing({
  tasks,
  run,
  place,
}: {
  tasks: Box["members"];
  run: Run | undefined;
  place: Place;
}): ReactNode {
  const { folded } = useSearchValues();
  const { boxes, arrows } = useMemo(
    () => layOut(tasks, folded?.split(",") ?? [], IS_UPRIGHT ? "TB" : "LR"),
    [tasks, folded],
  );
  const edges = useMemo(
    () => arrows.map((arrow) => ({ ...arrow, markerEnd: { type: MarkerType.ArrowClosed } })),
    [arrows],
  );
  const instances = new Map(run?.tasks.map((task) => [task.task_id, task]));
  const nodes = boxes.map((box): BoxNode => {
    const { key, id, kind, members, x, y, width, height } = box;
    const { width: items = null, duration = null } = instances.get(id) ?? {};
    const details = [
      items === null
        ? `${members[0]?.is_mapped ? "mapped " : ""}${members[0]?.role ?? members[0]?.operator}`
        : counted(items, "item"),
      duration !== null && formatSeconds(duration),
    ];
    const data = {
      box,
      state: mostPressing(members.map(({ task_id }) => instances.get(task_id)?.state)),
      detail:
        kind === "task" ? details.filter(Boolean).join(" · ") : counted(members.length, "task"),
      href: run && pathWithin({ ...place, run: run.dag_run_id, task: id }),
      isCurrent: id === place.task,
    };
    return {
      id: key,
      type: "box",
      position: { x, y },
      width,
      height,
      measured: { width, height },
      zIndex: kind === "group" ? -1 : 1,
      data,
    };
  });
  // Beside the panel the whole graph would be too small to read.
  const chosen = nodes.find(({ data }) => data.isCurrent);
  return (
    <div className="graph">
      <ReactFlow
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        fitView
        edgeTypes={EDGE_TYPES}
        fitViewOptions={{
          maxZoom: 1.1,
          padding: "28px",
          ...(chosen ? { nodes: [chosen], maxZoom: 0.8 } : {}),
        }}
        minZoom={0.1}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        defaultMarkerColor="#8a94a3"
      >
        <Background gap={20} />
        <Controls showInteractive={false} />
      </ReactFlow>
    </div>
  );
}

function ArrowView(edge: EdgeProps<Edge<Arrow["data"]>>): ReactNode {
  const stops = [
    { x: edge.sourceX, y: edge.sourceY },
    ...(edge.data?.bends ?? []),
    { x: edge.targetX, y: edge.targetY },
  ];
  const curves = stops.slice(1).map(({ x, y }, at) => {
    const from = stops[at] ?? { x, y };
    return getBezierPath({
      sourceX: from.x,
      sourceY: from.y,
      sourcePosition: OUT,
      targetX: x,
      targetY: y,
      targetPosition: IN,
    });
  });
  const [, labelX, labelY] = curves[curves.length >> 1] ?? [];
  return (
    <BaseEdge
      path={curves.map(([path]) => path).join(" ")}
      {...{ labelX, labelY }}
      label={edge.label}
      markerEnd={edge.markerEnd}
    />
  );
}

function BoxView({ data: { box, state, detail, href, isCurrent } }: NodeProps<BoxNode>): ReactNode {
  const { folded } = useSearchValues();
  const fold = (): void => setSearch({ folded: toggled(folded, box.id) });
  if (box.kind === "group")
    return (
      <div className="graph-group">
        <button type="button" aria-expanded onClick={fold}>
          <ChevronDown />
          {box.name}
        </button>
      </div>
    );

  const content = (
    <>
      {state && <Square state={state} />}
      <span>
        <strong title={box.id}>{box.name}</strong>
        <small>{detail}</small>
      </span>
    </>
  );
  const look = {
    className: "graph-box",
    "data-stacked": box.kind === "folded" || box.members[0]?.is_mapped || undefined,
  };
  return (
    <>
      <Handle type="target" position={IN} />
      {box.kind === "junction" ? (
        <div className="graph-junction" />
      ) : box.kind === "folded" ? (
        <button type="button" {...look} aria-expanded={false} onClick={fold}>
          {content}
          <ChevronRight />
        </button>
      ) : href ? (
        <Link {...look} href={href} aria-current={isCurrent || undefined}>
          {content}
        </Link>
      ) : (
        <div {...look}>{content}</div>
      )}
      <Handle type="source" position={OUT} />
    </>
  );
}
