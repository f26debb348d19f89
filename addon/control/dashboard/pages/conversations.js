import { conversationColumns } from "../columns.js";
import { empty, h, pageHead } from "../dom.js";
import { serverList } from "../lists.js";
import { periodControl } from "../period.js";

export default async function conversationsPage({ query }) {
  const period = periodControl(query);
  const listed = await serverList({
    label: "Conversations",
    route: "context/conversations",
    query,
    sort: "cost",
    hint: "Title, model, project or person",
    columns: conversationColumns,
    rowsOf: (answer) => answer.conversations,
    nothing: empty("No conversations in this period", "Choose a longer one above, or start an agent with ", h("code", "tersewire run -- claude"), "."),
  });
  return [pageHead("Conversations", "A row counts only the calls of this period. Open one to see its whole life.", period), h("div.card", listed)];
}
