-- Prints wrk's exact figures as one line of JSON. Times are in microseconds. No hook runs during the load.

local threads = {}

function setup(thread)
  threads[#threads + 1] = thread
end

function init(args)
  benchlab_connections = tonumber(args[1])
end

-- wrk's accessor scans the whole histogram for each value, which takes minutes for a wide one. So its array is
-- read directly, if it has the known layout: count, limit, min, max, and a counter for each microsecond.
local function histogram(latency)
  local counts, values = {}, {}
  local has_ffi, ffi = pcall(require, "ffi")
  local words = has_ffi and ffi.cast("uint64_t **", latency)[0]
  if words and tonumber(words[2]) == latency.min and tonumber(words[3]) == latency.max then
    for value = latency.min, latency.max do
      local count = tonumber(words[4 + value])
      if count > 0 then
        values[#values + 1], counts[value] = value, count
      end
    end
  else
    for index = 1, #latency do
      local value, count = latency(index)
      values[index], counts[value] = value, count
    end
  end
  return values, counts
end

local function rounded_up(value)
  local step = 10 ^ math.max(0, #string.format("%d", value) - 3)
  return math.ceil(value / step) * step
end

-- A number from one of the kernel's files, or JSON's null.
local function kernel_says(path, pattern)
  local file = io.open(path)
  local text = file and file:read("*a") or ""
  if file then
    file:close()
  end
  return text:match(pattern) or "null"
end

function done(summary, latency)
  -- For each slow answer wrk has added made-up ones, every `interval` below it, to stand for requests that a
  -- closed loop never sent. Taking them out again leaves what was measured; both counts are printed.
  local each = math.floor(summary.requests / threads[1]:get("benchlab_connections"))
  local interval = each > 0 and math.floor(summary.duration / each) or math.huge
  local values, counts = {}, {}
  if summary.requests > summary.errors.timeout then
    values, counts = histogram(latency)
  end

  local rows, total = {}, 0
  for _, value in ipairs(values) do
    local measured = counts[value] - (value > interval and counts[value + interval] or 0)
    local bound = rounded_up(value)
    if #rows == 0 or rows[#rows][1] ~= bound then
      rows[#rows + 1] = { bound, 0, 0 }
    end
    local row = rows[#rows]
    row[2], row[3], total = row[2] + measured, row[3] + counts[value], total + measured * value
  end
  for index, row in ipairs(rows) do
    rows[index] = string.format("[%.0f,%.0f,%.0f]", row[1], row[2], row[3])
  end

  local errors = summary.errors
  io.write(string.format(
    'RESULT {"duration":%.0f,"requests":%.0f,"bytes":%.0f,"latency_sum":%.0f,"latency_max":%.0f,'
      .. '"reads":%s,"time_wait":%s,"time_wait_reuse":%s,'
      .. '"errors":{"connect":%d,"read":%d,"write":%d,"status":%d,"timeout":%d},"histogram":[%s]}\n',
    summary.duration, summary.requests, summary.bytes, total, latency.max,
    kernel_says("/proc/self/io", "syscr: (%d+)"),
    kernel_says("/proc/net/sockstat", " tw (%d+)"),
    kernel_says("/proc/sys/net/ipv4/tcp_tw_reuse", "%d+"),
    errors.connect, errors.read, errors.write, errors.status, errors.timeout, table.concat(rows, ",")))
end
