# For `{NAME|encoding}`.
vars: {encoding: base64}
variants:
  base64url: {encoding: base64url}
  hex: {encoding: hex}
  percent: {encoding: percent}
