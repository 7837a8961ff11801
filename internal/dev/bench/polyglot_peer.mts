// Runs polyglot on the job in a JSON file, and prints the seconds that its fastest pass over the queries took.
import { readFileSync } from "node:fs";
import { validate, validateWithSchema } from "@polyglot-sql/sdk";
import type { Schema, ValidationResult } from "@polyglot-sql/sdk";

type Job = {
  task: "validate" | "resolve";
  schema: Record<string, Record<string, string>>;
  queries: string[];
};

const job: Job = JSON.parse(readFileSync(process.argv[2], "utf8"));

// The schema is copied into WebAssembly at every call, so each query gets only the tables that it names.
function schemaFor(sql: string): Schema {
  const words = new Set(sql.toLowerCase().match(/\w+/g));
  const named = Object.entries(job.schema).filter(([name]) => words.has(name.toLowerCase()));
  return {
    tables: named.map(([name, columns]) => ({
      name,
      columns: Object.entries(columns).map(([name, type]) => ({ name, type })),
    })),
  };
}

// Neither call hands a syntax tree to JavaScript, which would cost more than the parse.
function callFor(sql: string): () => ValidationResult {
  if (job.task === "validate") {
    return () => validate(sql, "snowflake");
  }
  const schema = schemaFor(sql);
  return () => validateWithSchema(sql, schema, "snowflake");
}

const calls = job.queries.map(callFor);

// Node.js optimises WebAssembly as it runs, so the first passes are slow.
const passes = 4;
let fastest = Infinity;
for (let pass = 0; pass < passes; pass++) {
  const start = performance.now();
  const accepted = calls.filter((call) => call().valid).length;
  fastest = Math.min(fastest, performance.now() - start);
  if (accepted < calls.length / 2) {
    throw new Error(`polyglot accepts only ${accepted} of ${calls.length} queries`);
  }
}
console.log(fastest / 1000);
