# Serves benchmarks/peers.py: reads the name of a job, runs it, and prints seconds and the answers.
# The arguments are a cohort with the columns time and event, a number of replicates, and formulas.
suppressMessages({ library(survival); library(rms); library(riskRegression); library(mice); library(survey) })
arguments <- commandArgs(trailingOnly = TRUE)
d <- data.table::fread(arguments[1], data.table = FALSE)
replicates <- as.integer(arguments[2])
models <- lapply(paste("Surv(time, event) ~", arguments[-(1:2)]), as.formula)
model <- tail(models, 1)[[1]]
x <- model.matrix(terms(model, keep.order = TRUE), d)[, -1]
y <- Surv(d$time, d$event)
columns <- as.data.frame(unname(x))  # rms allows no product without its main effects
risks <- list(old = d$old, new = d$new)

# timefix = FALSE: by default R merges times within 1e-8, of which a million rows have thousands.
c_index <- function(risk, ...) concordance(y ~ risk, reverse = TRUE, timefix = FALSE, ...)
jobs <- list(
  coxph = function() coef(coxph(model, d, timefix = FALSE))[colnames(x)],
  coxph.fit = function() coxph.fit(x, y, NULL, NULL, NULL, coxph.control(), NULL, "efron", NULL, resid = FALSE)$coefficients,
  concordance = function() with(c_index(d$new), c(concordance, sqrt(var))),
  Score = function() {
    scores <- Score(risks, Hist(time, event) ~ 1, d, times = 8, metrics = c("auc", "brier"))
    harrell <- lapply(risks, function(risk) c_index(risk)$concordance)
    uno <- lapply(risks, function(risk) c_index(risk, timewt = "n/G2", ymax = 8)$concordance)
    c(tail(scores$AUC$score$AUC, 1), tail(scores$Brier$score$Brier, 1), harrell$new, uno$new)
  },
  validate = function() {
    fit <- cph(reformulate(names(columns), "y"), columns, x = TRUE, y = TRUE)
    validate(fit, B = replicates)["Dxy", "index.orig"] / 2 + 0.5
  },
  bootcv = function() {
    fits <- lapply(models, function(each) eval(bquote(coxph(.(each), data = d, x = TRUE))))
    Score(setNames(fits, seq_along(fits)), Hist(time, event) ~ 1, d, times = c(1826, 3652), metrics = c("auc", "brier"),
          split.method = "bootcv", B = replicates, se.fit = FALSE, progress.bar = NULL)
    NULL
  },
  svycoxph = function() {
    design <- as.svrepdesign(svydesign(~unit, strata = ~stratum, weights = ~weight, data = d), "subbootstrap", replicates = replicates)
    coef(eval(bquote(svycoxph(.(str2lang(deparse1(model))), design))))  # it evaluates the formula among the data
  },
  mice = function() {
    d$hazard <- nelsonaalen(d, time, event)
    mice(d[names(d) != "time"], m = 20, maxit = 10, printFlag = FALSE)
    NULL
  }
)

input <- file("stdin", "r")
while (length(job <- readLines(input, 1))) {
  gc()
  started <- Sys.time()
  capture.output(answer <- jobs[[job]]())
  seconds <- as.numeric(Sys.time() - started, units = "secs")
  cat(format(c(seconds, answer), digits = 15), "\n")
  flush(stdout())
}
