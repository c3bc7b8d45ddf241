// Rewrites a schema for a provider's constrained decoding. What the provider
// lacks moves into descriptions, and the guest checks the answer against the original.

import { typesOf } from "./chat.ts";
import { isObject } from "./json.ts";
import type { Schema } from "./types.ts";

export interface Dialect {
  /** An optional property is spelt as one that may be null. */
  allRequired: boolean;
  /** It takes patterns, and bounds on numbers and items. */
  bounds: boolean;
}

const UNSUPPORTED = ["default", "minLength", "maxLength", "uniqueItems"];
const BOUNDS = ["pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minItems", "maxItems"];

/** Returns undefined for a schema that allows any value or any property, which cannot be closed. */
export function closeSchema(original: unknown, dialect: Dialect): Schema | undefined {
  if (!isObject(original)) return undefined;
  const moves = (key: string) => UNSUPPORTED.includes(key) || (!dialect.bounds && BOUNDS.includes(key));
  const moved = Object.entries(original).filter(([key]) => moves(key));
  const schema = Object.fromEntries(Object.entries(original).filter(([key]) => !moves(key) && key !== "format"));
  if (moved.length > 0) schema.description = `${schema.description ?? ""} ${JSON.stringify(Object.fromEntries(moved))}`.trim();
  if (Array.isArray(schema.enum) && schema.enum.every((value) => typeof value === "string")) schema.type ??= "string";

  let closed = Boolean(schema.type ?? schema.enum ?? schema.anyOf);
  const close = (inner: unknown) => closeSchema(inner, dialect) ?? (closed = false);
  if (Array.isArray(schema.anyOf)) schema.anyOf = schema.anyOf.map(close);
  if (typesOf(schema).includes("array")) schema.items = close(schema.items);
  if (typesOf(schema).includes("object")) {
    const properties = Object.entries(isObject(schema.properties) ? schema.properties : {});
    if (schema.additionalProperties ?? properties.length === 0) return undefined;
    const required = [schema.required ?? []].flat();
    const spelt = (name: string, type: unknown) => (dialect.allRequired && !required.includes(name) ? { anyOf: [type, { type: "null" }] } : type);
    schema.properties = Object.fromEntries(properties.map(([name, type]) => [name, spelt(name, close(type))]));
    schema.required = dialect.allRequired ? properties.map(([name]) => name) : required;
    schema.additionalProperties = false;
  }
  return closed ? schema : undefined;
}
