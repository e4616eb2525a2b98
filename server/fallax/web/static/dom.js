export const element = (id) => document.getElementById(id);

export function create(tag, properties = {}, ...children) {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

export function say(message, isError = false) {
  element("status").textContent = message;
  element("status").classList.toggle("error", isError);
}
