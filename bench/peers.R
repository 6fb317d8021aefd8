# Times R code for peers.py, so that R's start-up is not counted: a JSON request in, a JSON line out.

suppressMessages({
  library(psych)
  library(GPArotation)
  library(lavaan)
})
options(mc.cores = 1, warn = -1)

read_input <- function(input) {
  values <- array(readBin(input$path, "double", prod(input$shape)), input$shape)
  if (length(input$shape) == 2) {
    labels <- paste0("x", seq_len(ncol(values)))
    dimnames(values) <- list(if (nrow(values) == ncol(values)) labels, labels)
  }
  values
}

# The same rule as best_time in peers.py.
answer <- function(request) {
  scope <- list2env(lapply(request$inputs, read_input))
  call <- str2lang(request$call)
  times <- numeric()
  while (sum(times) < request$budget || (length(times) < 3 && sum(times) < request$patience)) {
    start <- Sys.time()
    scope$result <- eval(call, scope)
    times <- c(times, as.numeric(Sys.time()) - as.numeric(start))
  }
  list(seconds = min(times), kept = lapply(request$keep, function(code) unclass(eval(str2lang(code), scope))))
}

reply <- function(value) {
  cat(jsonlite::toJSON(value, digits = NA, auto_unbox = TRUE), "\n", sep = "")
  flush(stdout())
}

packages <- c(R = "base", psych = "psych", GPArotation = "GPArotation", lavaan = "lavaan")
reply(lapply(packages, packageDescription, fields = "Version"))

requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  sink(nullfile())
  response <- tryCatch(
    suppressMessages(answer(jsonlite::fromJSON(line))),
    error = function(error) list(error = conditionMessage(error))
  )
  sink()
  reply(response)
}
