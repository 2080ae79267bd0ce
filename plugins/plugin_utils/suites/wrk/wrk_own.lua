-- Sends a user's own request, and runs their script beside wrk_report.lua. Its last argument is the part of the sample:
-- probe, warmup or measure. Globals of its own start with benchlab_, since the user's script shares them.

local PROBED = 20 -- answers

dofile("wrk_report.lua")
local report = { setup = setup, init = init, done = done }
setup, init, done = nil, nil, nil

local plan = dofile("wrk_request.lua")
wrk.method, wrk.path, wrk.body = plan.method, plan.path, plan.body

local function fail(message)
  io.stderr:write(message, "\n")
  os.exit(1)
end

-- wrk itself would print the error, and go on to measure its default request.
if plan.script then
  for name, value in pairs(plan.headers) do
    wrk.headers[name] = value
  end
  local format = wrk.format
  function wrk.format(method, path, headers, body)
    -- A script's own table of headers gets those of the plan that it lacks, however it spells them.
    local given, all = {}, {}
    for name, value in pairs(headers or wrk.headers) do
      given[name:lower()], all[name] = true, value
    end
    for name, value in pairs(plan.headers) do
      if not given[name:lower()] then
        all[name] = value
      end
    end
    return format(method, path, all, body)
  end
  local loaded, problem = pcall(dofile, plan.script)
  if not loaded then
    fail(tostring(problem))
  end
  wrk.headers.Host = wrk.headers.Host or plan.headers.Host -- or wrk would put the address there
else
  wrk.headers = plan.headers
end

local own = { setup = setup, init = init, done = done }
local threads = {}

function setup(thread)
  report.setup(thread)
  threads[#threads + 1] = thread
  local address = tostring(thread.addr)
  if own.setup then
    own.setup(thread)
  end
  if tostring(thread.addr) ~= address then
    fail("The script sets thread.addr, and the load goes only to the lab's nginx. Remove that line.")
  end
end

local function counts_as_json(counts)
  local fields = {}
  for status, count in pairs(counts) do
    fields[#fields + 1] = string.format('"%d":%.0f', status, count)
  end
  return "{" .. table.concat(fields, ",") .. "}"
end

-- wrk takes its first request for the number that every write holds, and times them as one.
local function inspect_first_request()
  local theirs = request
  function request()
    request = theirs
    local text = theirs()
    if type(text) ~= "string" then
      fail("The script's request() returns no text. Return wrk.format(...) from it.")
    end
    benchlab_pipeline = math.max(1, select(2, text:gsub("%u+ %S+ HTTP/1%.%d\r?\n", "")))
    if plan.closes and (benchlab_pipeline > 1 or not text:lower():find("\nconnection: *close")) then
      fail("The script's requests do not close their connection one by one. Use a case with keepalive.")
    end
    return text
  end
end

local function count_statuses(probing)
  local theirs, answers = response, 0
  benchlab_statuses = {}
  function response(status, headers, body)
    benchlab_statuses[status], answers = (benchlab_statuses[status] or 0) + 1, answers + 1
    if probing and answers == PROBED then
      io.write(string.format('\nSCRIPT {"statuses":%s}\n', counts_as_json(benchlab_statuses)))
      os.exit(0)
    end
    if theirs then
      local counting = response
      theirs(status, headers, body)
      if response ~= counting then -- a script may replace its own hook, or remove it
        theirs, response = response, counting
      end
    end
  end
end

function init(args)
  report.init(args)
  local part = args[2]
  if own.init then
    plan.arguments[0] = args[0]
    own.init(plan.arguments)
  end
  benchlab_delays = type(delay) == "function"
  if type(request) == "function" then
    inspect_first_request()
  end
  -- A response hook makes wrk copy every answer, so there is none unless it is needed or paid for already.
  if part == "probe" or plan.counts or type(response) == "function" then
    count_statuses(part == "probe")
  end
end

function done(summary, latency, requests)
  local counts
  for _, thread in ipairs(threads) do
    for status, count in pairs(thread:get("benchlab_statuses") or {}) do
      counts = counts or {}
      counts[status] = (counts[status] or 0) + count
    end
  end
  io.write(string.format(
    '\nSCRIPT {"pipeline":%d,"delays":%s,"statuses":%s}\n',
    threads[1]:get("benchlab_pipeline") or 1,
    tostring(threads[1]:get("benchlab_delays")),
    counts and counts_as_json(counts) or "null"))
  report.done(summary, latency)
  if own.done then
    own.done(summary, latency, requests)
  end
end
