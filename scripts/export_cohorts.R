# Export three public cohorts from R's survival package, with their values unchanged.
# Run from the project's root: Rscript scripts/export_cohorts.R

for (name in c("flchain", "rotterdam", "gbsg")) {
  cohort <- getExportedValue("survival", name)
  path <- file.path("data", "cohorts", paste0(name, ".csv"))
  write.csv(cohort, path, row.names = FALSE, na = "", quote = FALSE, fileEncoding = "UTF-8")
  cat(path, ":", nrow(cohort), "rows from survival", format(packageVersion("survival")), "\n")
}
