-- sysbench's own `prepare` in instalments: each call of `fill` goes on for --time seconds from where the last ended.

require("oltp_common")

local BATCH = 2000
local RETRIES = 9

local function number(con, query)
  return tonumber((con:query_row(query)))
end

local function has_index(con, name, index)
  return number(con, string.format(
    "SELECT COUNT(*) FROM information_schema.statistics "
      .. "WHERE table_schema = DATABASE() AND table_name = '%s' AND index_name = '%s'", name, index)) > 0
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

local function fill()
  local driver = sysbench.sql.driver()
  local con = connect(driver)
  local size, stop = sysbench.opt.table_size, os.time() + sysbench.opt.time
  sysbench.opt.table_size, sysbench.opt.create_secondary = 0, false -- so that create_table makes an empty one
  con:query("SET sql_log_bin = 0")

  for table_number = sysbench.tid % sysbench.opt.threads + 1, sysbench.opt.tables, sysbench.opt.threads do
    local name, index = "sbtest" .. table_number, "k_" .. table_number
    if not has_index(con, name, "PRIMARY") then
      create_table(driver, con, table_number)
    end
    local rows = number(con, "SELECT COALESCE(MAX(id), 0) FROM " .. name)
    while rows < size and os.time() < stop do
      local batch = {}
      for id = rows + 1, math.min(size, rows + BATCH) do
        local key = sysbench.rand.uniform(1, size)
        batch[#batch + 1] = string.format("(%d, %d, '%s', '%s')", id, key, get_c_value(), get_pad_value())
      end
      con:query("INSERT INTO " .. name .. " (id, k, c, pad) VALUES " .. table.concat(batch, ","))
      rows = rows + #batch
    end
    if rows == size and not has_index(con, name, index) then
      con:query(string.format("CREATE INDEX %s ON %s (k)", index, name))
    end
  end
  con:disconnect()
end

sysbench.cmdline.commands.fill = { fill, sysbench.cmdline.PARALLEL_COMMAND }
