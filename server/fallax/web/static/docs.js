import { create } from "./dom.js";

// The usual OpenAPI viewers load their code from other hosts, which would give it this origin.
const { paths, components } = await (await fetch("schema/openapi.json")).json();

function outline(schema, indent = "") {
  if (schema.$ref) return outline(components.schemas[schema.$ref.split("/").pop()], indent);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.const) return JSON.stringify(schema.const);
  if (schema.oneOf) return schema.oneOf.map((option) => outline(option, indent)).join(" | ");
  if (schema.items) return `[${outline(schema.items, indent)}]`;
  if (!schema.properties) return [schema.type].flat().join(" | ");
  const fields = Object.entries(schema.properties).map(([name, field]) => {
    const optional = schema.required?.includes(name) ? "" : "?";
    return `${indent}  ${name}${optional}: ${outline(field, `${indent}  `)}`;
  });
  return `{\n${fields.join("\n")}\n${indent}}`;
}

function describe([name, message]) {
  if (!message) return [];
  const body = message.content?.["application/json"];
  if (body) return [create("p", {}, name), create("pre", {}, outline(body.schema))];
  return [create("p", {}, Number(name) >= 400 ? `${name}: ${message.description}` : name)];
}

for (const [path, operations] of Object.entries(paths)) {
  for (const [method, operation] of Object.entries(operations)) {
    const messages = [["Request", operation.requestBody], ...Object.entries(operation.responses)];
    const section = create(
      "section",
      { className: "operation" },
      create("h2", {}, `${method.toUpperCase()} ${path}`),
      create("p", {}, `${operation.summary}. ${operation.description ?? ""}`),
      ...messages.flatMap(describe),
    );
    document.querySelector("main").append(section);
  }
}
