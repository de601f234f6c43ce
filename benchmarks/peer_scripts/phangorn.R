# Rscript phangorn.R score FASTA TREES | bootstrap FASTA N OUT | sankoff FASTA OUT | supertree TREES
suppressMessages(library(phangorn))
arguments <- commandArgs(TRUE)
if (arguments[1] == "supertree") {
  cat(attr(superTree(read.tree(arguments[2]), method = "MRP"), "pscore"), "\n")
} else {
  alignment <- read.phyDat(arguments[2], format = "fasta")
  if (arguments[1] == "score") {
    cat(fitch(read.tree(arguments[3]), alignment), sep = "\n")
  } else if (arguments[1] == "sankoff") {
    set.seed(1)
    costs <- matrix(c(0, 2, 1, 2, 2, 0, 2, 1, 1, 2, 0, 2, 2, 1, 2, 0), 4)
    tree <- pratchet(alignment, method = "sankoff", cost = costs, trace = 0)
    write.tree(tree, arguments[3])
    cat(sankoff(tree, alignment, cost = costs), "\n")
  } else {
    set.seed(1)
    search <- function(replicate) {
      tree <- optim.parsimony(random.addition(replicate), replicate, trace = 0)
      di2multi(acctran(tree, replicate), tol = 1e-8)
    }
    write.tree(bootstrap.phyDat(alignment, search, bs = as.integer(arguments[3])), arguments[4])
  }
}
