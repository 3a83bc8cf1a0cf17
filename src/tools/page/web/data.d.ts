// The JSON that `tropism view` puts in the page. A number stands for a place in a table, and -1 for none.

type Role = "initiator" | "participant";

interface RunData {
  name: string;
  notes: string[];
  isFinished: boolean;
  isCounterExample: boolean;
  kinds: { name: string; isFault: boolean; isRefusal: boolean }[];
  agents: string[];
  texts: string[];
  /** A column for each member of an event. `position` counts the run's events; the last four are in `texts`. */
  rows: Record<"kind" | "position" | "seq" | "time" | "conversation" | "agent" | "sender" | "receiver" |
               "performative" | "content" | "state" | "text", number[]>;
  conversations: { name: string[]; status: number[]; protocol: number[]; protocolNames: string[] };
  protocols: Protocol[];
  /** Each language's protocols, and each agent's language. */
  languages: number[][];
  speaks: number[];
  minds: Minds;
  /** A node's file is "" if it was not given. `homes` has each agent's node; `origins`, each row's and its seq there. */
  cluster?: { nodes: { name: string; file: string }[]; homes: number[]; origins: number[] };
  commitments: [seq: number, agent: number, honesty: number | "infinite", cooperation: number | "infinite",
    change: string][];
}

interface Protocol {
  name: string;
  states: ProtocolState[];
  /** `start` comes first. Empty for `no_protocol`. */
  chart: ChartNode[];
}

interface ProtocolState extends Record<Role, string[]> {
  name: string;
  speaker: Role;
  /** 1 for success and 2 for failure. */
  outcome: number;
}

interface ChartNode {
  label: string;
  outcome: number;
  isAny: boolean;
  links: ChartLink[];
}

interface ChartLink {
  to: number;
  by: Role | "timeout";
  acts: string[];
}

interface Minds {
  /** They are known for the positions from `begin` up to `end`. */
  begin: number;
  end: number;
  texts: string[];
  /** For each agent, pairs: the position from which a change shows, and (text × 3 + part) × 2 + added. */
  logs: number[][];
  /** For each row, a pair: where in the receiver's log the cycle that read it begins, and its length. */
  readings: number[];
  /** For each row, its first link. -2 is one that lies before the page. */
  causes: number[];
  /** Nine numbers each: agent, part, term, rule, bindings, desires, occasion, then a seq or the next link. */
  links: number[];
  rules: { title: string; place: string; column: number; source: string }[];
  holds: Record<string, string>;
}
