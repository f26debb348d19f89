// What a setting is called on a page, where its key alone would not tell a reader.

import { sentence } from "./format.js";

const LABELS = {
  enabled: "Compress requests",
  defaultMode: "Default mode",
  activeComboId: "Run this combo instead",
  comboOverrides: "A mode for certain models",
  autoTriggerTokens: "Size of a long conversation (tokens)",
  autoTriggerMode: "Mode for long conversations",
  stackedPipeline: "Steps of the mode stacked",
  engines: "Engines chosen one by one",
  enginesExplicit: "Run those engines in place of the default mode",
  exclusions: "Excluded models",
  preserveSystemPrompt: "Leave the system prompt alone",
  preserveSystemPromptMode: "Shorten the system prompt",
  mcpDescriptionCompressionEnabled: "Shorten MCP tools' descriptions",
  cacheMinutes: "The provider's cache lasts (minutes)",
  cache: "What Tersewire may do",
  "cache.marks": "Add cache marks",
  "cache.lifetime": "Choose the cache's lifetime",
  "cache.keepWarm": "Keep the cache warm",
  toolKinds: "What your own tools are",
  maxStoreMegabytes: "Largest size of the store (megabytes)",
  conversationMemoryMegabytes: "Memory for conversations (megabytes)",
  toolsOnDemand: "Load tools on demand",
  hiddenTools: "Tools to hide from new conversations",
  maxRetrievalRounds: "Most retrievals in one call",
  engineTimeoutSeconds: "Time for the engines (seconds)",
  retentionDays: "Keep an unused conversation for (days)",
  retention: "Single calls",
  "retention.callsDays": "List single calls for (days)",
  capture: "Text kept for the view of a call",
  "capture.enabled": "Keep text",
  "capture.hours": "Keep it for (hours)",
  "capture.maxMegabytes": "Keep at most (megabytes)",
  "budgets.people": "Dollars a month, by person",
  "budgets.projects": "Dollars a month, by project",
  "budgets.refuse": "Refuse calls over a budget",
  ultraEngine: "Prune by",
  ultraSlmPrewarm: "Load the model at the start",
  cavemanOutputMode: "The instruction",
  outputStyles: "Styles of answer",
  "rtkConfig.enabledFilters": "Use only these filters",
  "rtkConfig.disabledFilters": "Never use these filters",
  "rtkConfig.rawOutputRetention": "Save the raw output",
  "rtkConfig.deduplicateThreshold": "Equal lines that become one",
  "rtkConfig.enableRenderers": "Summarise diffs, plans and passing tests",
  "rtkConfig.enableGrouping": "Cut runs of similar lines",
  "rtkConfig.customFiltersEnabled": "Load your own filters",
  "cavemanConfig.minMessageLength": "Shortest message to shorten",
  "cavemanConfig.compressRoles": "Whose messages to shorten",
  "cavemanConfig.preservePatterns": "Text to keep exact",
  "cavemanOutputMode.autoClarity": "Skip it where clarity matters",
  "languageConfig.enabledPacks": "Languages to shorten",
  "languageConfig.autoDetect": "Detect the language",
  "omniglyph.models": "Models that may get images",
  "ccrStore.maxBlockBytes": "Largest text (bytes)",
  "ccrStore.maxPrincipalBytes": "Room for one person (bytes)",
  "ccrStore.maxGlobalBytes": "Room for everyone (bytes)",
  "ccrStore.maxMcpFullBytes": "Largest answer (bytes)",
  pipeline: "Steps",
  languagePacks: "Languages to shorten",
  outputMode: "Ask for terse answers",
  outputModeIntensity: "How terse",
  isDefault: "Use as the default",
  routingComboIds: "Models",
  cacheWrite1h: "Cache write, 1 hour",
};
const UNITS = /\b(seconds|minutes|hours|days|bytes)$/;
const LONG_FORMS = { max: "maximum", min: "minimum", chars: "characters", ttl: "life", mcp: "MCP", rtk: "RTK", ccr: "CCR", json: "JSON", config: "settings" };

/** "maxLinesPerResult" is "Maximum lines per result", unless the table above or the schema has a better name. */
export function labelOf(path, schema = {}) {
  const key = path.at(-1);
  const isMadeUp = schema.title?.replaceAll(" ", "").toLowerCase() === key.toLowerCase() || schema.properties;
  const spaced = key.replace(/(?<=[a-z])(?=[A-Z0-9])/g, " ").toLowerCase();
  const plain = spaced.replace(/\w+/g, (word) => LONG_FORMS[word] ?? word).replace(/^enabled$/, "turned on");
  return LABELS[path.join(".")] ?? (schema.title && !isMadeUp ? schema.title : sentence(plain.includes(" ") ? plain.replace(UNITS, "($1)") : plain));
}
