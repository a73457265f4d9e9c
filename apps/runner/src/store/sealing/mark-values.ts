import {
  ColumnNode,
  type ColumnUpdateNode,
  InsertQueryNode,
  type OperationNode,
  PrimitiveValueListNode,
  ReferenceNode,
  TableNode,
  UpdateQueryNode,
  ValueListNode,
  ValueNode,
  ValuesNode,
} from "kysely";
import type { Tables } from "../schema/tables.ts";
import { SEALED_COLUMNS, ToSeal } from "./columns.ts";

/** Wraps each value that an insert or an update gives to a sealed column in `ToSeal`. */
export function markValues(node: OperationNode): OperationNode {
  if (UpdateQueryNode.is(node)) {
    const columns = sealedColumnsOf(node.table);
    return columns ? replace(node, { updates: markUpdates(node.updates, columns) }) : node;
  }
  if (!InsertQueryNode.is(node)) return node;
  const columns = sealedColumnsOf(node.into);
  if (!columns) return node;

  const { values, onConflict } = node;
  const isSealedAt = (node.columns ?? []).map(({ column }) => column.name in columns);
  const markRow = (row: ValuesNode["values"][number]): ValuesNode["values"][number] =>
    PrimitiveValueListNode.is(row)
      ? PrimitiveValueListNode.create(
          row.values.map((value, at) => (isSealedAt[at] ? new ToSeal(value) : value)),
        )
      : ValueListNode.create(row.values.map((value, at) => (isSealedAt[at] ? mark(value) : value)));
  return replace(node, {
    values:
      values && ValuesNode.is(values) ? ValuesNode.create(values.values.map(markRow)) : values,
    onConflict:
      onConflict && replace(onConflict, { updates: markUpdates(onConflict.updates, columns) }),
  });
}

function replace<Node>(node: Node, fields: Partial<Node>): Node {
  return { ...node, ...fields };
}

function sealedColumnsOf(table: OperationNode | undefined): object | undefined {
  return table && TableNode.is(table)
    ? SEALED_COLUMNS[table.table.identifier.name as keyof Tables]
    : undefined;
}

function markUpdates(
  updates: readonly ColumnUpdateNode[] | undefined,
  columns: object,
): ColumnUpdateNode[] | undefined {
  return updates?.map((update) => {
    const target = ReferenceNode.is(update.column) ? update.column.column : update.column;
    return ColumnNode.is(target) && target.column.name in columns
      ? replace(update, { value: mark(update.value) })
      : update;
  });
}

function mark(node: OperationNode): OperationNode {
  return ValueNode.is(node) ? ValueNode.create(new ToSeal(node.value)) : node;
}
