# Rscript limma.R VALUES JOBS OUT. JOBS lists sheets, with the columns sample, subject, time, group.
# For each, OUT gets every feature's p-value of group, time and interaction, and the last change.
suppressMessages(library(limma))
given <- commandArgs(TRUE)
values <- as.matrix(read.delim(given[1], row.names = 1, check.names = FALSE))
options(contrasts = c("contr.sum", "contr.poly"))

for (path in readLines(given[2])) {
  sheet <- read.delim(path)
  when <- if (length(unique(sheet$time)) > 12) splines::ns(sheet$time, 3) else factor(sheet$time)
  centred <- function(time) {
    if (is.factor(when)) contr.sum(nlevels(when))[match(time, levels(when)), , drop = FALSE]
    else sweep(predict(when, time), 2, colMeans(when))
  }
  time <- centred(sheet$time)
  grouped <- !is.null(sheet$group)
  design <- if (grouped) model.matrix(~ time * factor(sheet$group)) else model.matrix(~time)
  own <- values[, sheet$sample]
  correlation <- duplicateCorrelation(own, design, block = sheet$subject)$consensus.correlation
  fit <- suppressWarnings(lmFit(own, design, block = sheet$subject, correlation = correlation))
  fit$Amean[is.na(fit$Amean)] <- 0  # of a feature that these subjects lack
  moderated <- eBayes(fit, trend = TRUE)
  terms <- if (grouped) c(time = 1, group = 2, interaction = 3) else c(time = 1)
  out <- sapply(terms, \(term) {
    topTable(moderated, which(attr(design, "assign") == term), Inf, sort.by = "none")$P.Value
  })
  if (!grouped) {
    ends <- read.delim(sub("tsv$", "ends", path), header = FALSE)[[1]]
    change <- eBayes(contrasts.fit(fit, c(0, diff(centred(ends)))), trend = TRUE)
    out <- cbind(out, logFC = change$coefficients[, 1], P.Value = change$p.value[, 1])
  }
  write.table(out, file.path(given[3], basename(path)), sep = "\t", row.names = FALSE)
}
