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

function add(parent, tag, textContent = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent }));
}

for (const [path, operations] of Object.entries(paths)) {
  for (const [method, operation] of Object.entries(operations)) {
    const section = add(document.querySelector("main"), "section");
    section.className = "operation";
    add(section, "h2", `${method.toUpperCase()} ${path}`);
    add(section, "p", `${operation.summary}. ${operation.description ?? ""}`);
    const messages = [["Request", operation.requestBody], ...Object.entries(operation.responses)];
    for (const [name, message] of messages) {
      const body = message?.content?.["application/json"];
      if (message) add(section, "p", name < "400" || body ? name : `${name}: ${message.description}`);
      if (body) add(section, "pre", outline(body.schema));
    }
  }
}
