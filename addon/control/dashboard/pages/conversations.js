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
    hint: "Model, project, person or id",
    columns: conversationColumns,
    rowsOf: (answer) => answer.conversations,
    nothing: empty("No conversations in this period"),
  });
  return [pageHead("Conversations", "A row counts only the calls of this period. Open one to see its whole life.", period), h("div.card", listed)];
}
