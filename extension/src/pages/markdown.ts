import type { Entry } from "../shared/messages";
import { percent, possible } from "../shared/wording";

export function toMarkdown(title: string, address: string, entries: Entry[]): string {
  const blocks = [
    `# Possible fallacies in “${literal(title)}”`,
    `<${address}>`,
    ...entries.flatMap((entry) => [
      `## ${literal(possible(entry.name))} (${percent(entry.confidence)} sure${entry.quoted ? ", quoted speech" : ""})`,
      `> ${literal(entry.quote)}`,
      literal(entry.explanation),
      `**Ask yourself:** ${literal(entry.question)}`,
    ]),
    "Found by Fallax, which can be wrong. A flawed argument can still have a true conclusion.",
  ];
  return `${blocks.join("\n\n")}\n`;
}

/** One line that renders as exactly this text. */
function literal(text: string): string {
  return text
    .replace(/\s+/g, " ")
    .replace(/[\\`*_[\]<>#|~&]|^[-+]|(?<=^\d+)[.)]/g, (character) => `\\${character}`);
}
