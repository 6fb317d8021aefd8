# Prints an Rscript that has the R peers: $RSCRIPT, the one on the PATH, or one that it installs in build/r.
# Prints nothing if there is none, and the benchmarks then skip those peers.
own=$PWD/build/r
packages='for (name in c("psych", "GPArotation", "lavaan", "jsonlite")) loadNamespace(name)'

for rscript in "${RSCRIPT:-Rscript}" "$own/bin/Rscript"; do
  if "$rscript" -e "$packages" >/dev/null 2>&1; then
    echo "$rscript"
    exit
  fi
done

if installer=$(command -v micromamba || command -v mamba || command -v conda); then
  echo "Installing R and its peers from conda-forge in $own" >&2
  "$installer" create --quiet --yes --prefix "$own" --override-channels --channel conda-forge \
    r-base r-psych r-gparotation r-lavaan r-jsonlite >&2 && echo "$own/bin/Rscript"
else
  echo "Skipping the R peers. Install micromamba, or R with psych, GPArotation, lavaan and jsonlite." >&2
fi
