# Gene-set tests of the design's last column. Reads a folder's path from each line of its input.
suppressMessages({library(limma); library(edgeR)})
input <- file("stdin", "r")
while (length(folder <- readLines(input, 1))) {
  read <- function(name) as.matrix(data.frame(read.delim(file.path(folder, name))))
  counts <- read("counts.tsv")
  design <- read("design.tsv")
  sets <- lapply(strsplit(readLines(file.path(folder, "sets.txt")), " "), as.integer)
  names(sets) <- seq_along(sets)
  values <- voom(calcNormFactors(DGEList(counts)), design)
  t <- eBayes(lmFit(values, design))$t[, ncol(design)]
  rotated <- fry(values, sets, design, sort = "none")
  p <- data.frame(
    "fry" = rotated$PValue,
    "fry, mixed" = rotated$PValue.Mixed,
    "camera" = camera(values, sets, design, inter.gene.cor = NA, sort = FALSE)$PValue,
    "cameraPR" = cameraPR(t, sets, sort = FALSE)$PValue,
    "genes permuted" = cameraPR(t, sets, inter.gene.cor = 0, sort = FALSE)$PValue,
    check.names = FALSE
  )
  write.table(p, file.path(folder, "p.tsv"), sep = "\t", row.names = FALSE)
  cat("done\n")
}
