-- sysbench's own `prepare` in instalments, with several threads on a table. `create` makes the empty tables. `fill`
-- goes on for --time seconds in every slice of ids from where the last call ended, and prints how many rows there are.

require("oltp_common")

sysbench.cmdline.options.slice = { "Rows that one thread inserts in order", 250000 }

local BATCH = 2000
local RETRIES = 9

local function number(con, query)
  return tonumber((con:query_row(query)))
end

-- When threads log in over the socket at one moment, MariaDB's client library now and then fails with error 1156.
local function connect(driver)
  for _ = 1, RETRIES do
    local connected, con = pcall(driver.connect, driver)
    if connected then
      return con
    end
  end
  return driver:connect()
end

local function create()
  local driver = sysbench.sql.driver()
  local con = connect(driver)
  sysbench.opt.table_size, sysbench.opt.create_secondary = 0, false
  con:query("SET sql_log_bin = 0")
  for table_number = sysbench.tid % sysbench.opt.threads + 1, sysbench.opt.tables, sysbench.opt.threads do
    local query = "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = "
    if number(con, query .. "'sbtest" .. table_number .. "'") == 0 then
      create_table(driver, con, table_number)
    end
  end
  con:disconnect()
end

-- Gives the rows that the slice has afterwards.
local function fill_slice(con, name, first, last, stop)
  local id = number(con, string.format(
    "SELECT COALESCE(MAX(id), %d) FROM %s WHERE id BETWEEN %d AND %d", first - 1, name, first, last))
  while id < last and os.time() < stop do
    local batch = {}
    for new = id + 1, math.min(last, id + BATCH) do
      local key = sysbench.rand.uniform(1, sysbench.opt.table_size)
      batch[#batch + 1] = string.format("(%d, %d, '%s', '%s')", new, key, get_c_value(), get_pad_value())
    end
    con:query("INSERT INTO " .. name .. " (id, k, c, pad) VALUES " .. table.concat(batch, ","))
    id = id + #batch
  end
  return id - first + 1
end

local function fill()
  local con = connect(sysbench.sql.driver())
  local size, tables, slice = sysbench.opt.table_size, sysbench.opt.tables, sysbench.opt.slice
  local stop, present = os.time() + sysbench.opt.time, 0
  con:query("SET sql_log_bin = 0")
  for piece = sysbench.tid % sysbench.opt.threads, tables * math.ceil(size / slice) - 1, sysbench.opt.threads do
    local before = math.floor(piece / tables) * slice
    local name = "sbtest" .. (piece % tables + 1)
    present = present + fill_slice(con, name, before + 1, math.min(size, before + slice), stop)
  end
  con:disconnect()
  io.write(string.format("PRESENT %.0f\n", present))
end

sysbench.cmdline.commands.create = { create, sysbench.cmdline.PARALLEL_COMMAND }
sysbench.cmdline.commands.fill = { fill, sysbench.cmdline.PARALLEL_COMMAND }
