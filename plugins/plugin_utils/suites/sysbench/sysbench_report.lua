-- Follows a workload's script, and prints sysbench's exact figures as lines of JSON. Times are in seconds.

local function report(label, stat, names)
  local fields = {}
  for index, name in ipairs(names) do
    fields[index] = string.format('"%s":%.15g', name, stat[name])
  end
  io.stdout:write("\n" .. label .. " {" .. table.concat(fields, ",") .. "}\n") -- whatever else a script prints
end

function sysbench.hooks.report_intermediate(stat)
  report("SECOND", stat, { "events", "time_interval", "queue_length" })
end

function sysbench.hooks.report_cumulative(stat)
  report("RESULT", stat, {
    "time_total", "events", "reads", "writes", "other", "errors", "reconnects", "latency_sum", "latency_max",
  })
end
