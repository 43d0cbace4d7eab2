case $OSTYPE in linux*) os=unknown-linux-gnu ;; darwin*) os=apple-darwin ;; *) os=pc-windows-msvc ;; esac
from=${PROOFBOOK_SOURCE:?Set this variable at the top of the pipeline.}
from=${from//\{target\}/$(uname -m | sed s/arm64/aarch64/)-$os}
get() { case $from in *://*) curl -fsSL --retry 3 "$from" ;; *) cat "$from" ;; esac > "$tool/package"; }
case $from in
  *.tar.gz) get; (cd "$tool"; mkdir bin; tar -xzf package -C bin --strip-components 1) ;;
  *.whl) get; (cd "$tool"; unzip -qj package '*/scripts/*' -d bin) ;;
  *) echo "$from" | xargs cargo install --locked --root "$tool" ;;
esac
