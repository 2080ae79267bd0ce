-- Each event counts every row of one table, which InnoDB does with innodb_parallel_read_threads threads.

require("oltp_common")

function prepare_statements()
end

function event()
  local name = "sbtest" .. sysbench.rand.uniform(1, sysbench.opt.tables)
  local rows = tonumber(con:query_row("SELECT COUNT(*) FROM " .. name))
  if rows ~= sysbench.opt.table_size then
    error(string.format("%s has %d rows, not %d", name, rows, sysbench.opt.table_size))
  end
end
