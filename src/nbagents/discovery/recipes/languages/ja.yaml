text:
  space: ""
  summary: 要約
  limits: データの限界
  method: 分析する列と、合計するか平均するかは、業務知識を使わず、列の名前と値から規則で決めています。
metric: {sum: "{m}の合計", named: "{m}の合計", mean: "{m}の平均", rate: "{m}の割合", count: 行数}
heading: {sum: "{m}の合計", named: "{m}", mean: "{m}の平均", rate: "{m}の割合", count: 行数}
whole: {sum: "{m}合計", named: "{m}合計", count: 全行}
formula:
  sum: "{m}の合計"
  mean: "{m}の平均"
  rate: "{m}が真または1である行の百分率"
  count: 行数
period: {day: 日, week: 週, month: 月, year: 年}
at:
  day: "{at}"
  week: "{at}からの週"
  month: "{at}"
  year: "{at}年"
  span: "{start}～{end}"
axis:
  day: 日付
  week: 週の開始日
  month: 月
  year: 年
  rows: 行数
  column: 列
  correlation: "{m}との相関係数"
  statistic: 統計量
  min: 最小値
  median: 中央値
  mean: 平均
  max: 最大値
title:
  plan: "{table}の標準分析"
  in_table: "{table}：{title}"
  overview: "{table}の概要とデータ品質"
  numbers: "{table}の数値一覧"
  trend: "{period}別の{heading}"
  breakdown: "{by}別の{heading}"
  concentration: "{by}の集中度"
  distribution: "{m}の分布"
  relationships: "{m}と関連する要素"
task:
  overview: "{table}の行数、欠損値、重複行を数えます。"
  trend: "{date}の{period}別に{metric}を追い、不完全な期間は増減の計算から除きます。"
  breakdown: "{by}別に{metric}を比べます。"
  concentration: "{metric}が上位の{by}にどれだけ集中しているかを調べます。"
  distribution: "{m}の通常の範囲と極端な値を調べます。"
  relationships: "{m}とともに変わる列を探します。"
caption:
  numbers: 分析した数値列の範囲と中心。
  trend: "{date}の{period}別の{heading}。"
  partial: 不完全と見られる期間は薄く表示しています。
  breakdown: "{by}別の{heading}。"
  small: 薄い棒は行数が少なく、根拠としては不十分です。
  concentration: "{metric}で上位の{by}。"
  distribution: "{m}の区間別の行数。"
  extremes: 極端な値{count}件は描いていません。
  correlations: "{m}との相関係数"
  correlations_explained: "{m}との相関係数で、棒が長いほど直線的な関係が強いことを示します。"
  leading: "{leading}別の{average}。"
overview:
  overall: "{Metric}は{value}です。"
  dated: 表{table}には{first}から{last}までの{rows}行があります。
  one_date: 表{table}には{first}の{rows}行があります。
  undated: 表{table}には{rows}行があります。
  one_row: 表{table}の行は一つだけです。
  complete: 表{table}に欠損値はありません。
  one_gap: 表{table}の{column}列は{rows}行（{share}）で値がありません。
  gaps: 表{table}では{count}列に欠損値があり、{column}列では{share}に達します。
  no_repeats: 重複する行はありません。
  repeats: 前の行と完全に同じ{count}行もそのまま集計しており、重複の可能性があります。
  unsettled: "{table}で確実に読み取れなかった列（{columns}）は分析から除いており、対処方法は付録にあります。"
  few_rows: 表{table}は行数が少なく、一般的な結論は導けません。
trend:
  rose_by: "{recent}の{metric}は{new}で、{earlier}の{old}から{percent}増えました。"
  fell_by: "{recent}の{metric}は{new}で、{earlier}の{old}から{percent}減りました。"
  rose: "{recent}の{metric}は{new}で、{earlier}の{old}を上回りました。"
  fell: "{recent}の{metric}は{new}で、{earlier}の{old}を下回りました。"
  same: "{recent}の{metric}は{new}で、{earlier}と同じです。"
  range: 完全な期間のうち、{metric}は{peak}が最も高く（{high}）、{trough}が最も低い値（{low}）でした。
  typical: データのある完全な期間の平均は、{period}あたり{mean}です。
  flat: 完全な期間の{metric}はいずれも{value}です。
  lag_7: 要約の増減は、同じ曜日どうしを比べたものです。
  lag_12: 要約の増減は、前年の同じ月と比べたものです。
  partial_first: "{table}の最初の期間（{at}）は不完全と見られるため、増減と最高・最低の計算から除いています。"
  partial_last: "{table}の最後の期間（{at}）は不完全と見られるため、増減と最高・最低の計算から除いています。"
breakdown:
  leads_share: "{by}別では「{first}」が首位で、{whole}の{share}を占めます。"
  even: "{by}別では比較的均等で、「{first}」が{whole}の{share}、「{last}」が{least}です。"
  leads: "{by}別では「{first}」が首位で、{metric}は{value}です。"
  tie: "{by}別では「{first}」と「{second}」が並んで首位で、{metric}はそれぞれ{value}です。"
  ahead: "{Metric}は「{first}」（{value}）が最も大きく、「{second}」（{next}）が続きます。"
  last: 最も小さいのは「{last}」（{low}）です。
  per_row: 行あたりの平均は「{first}」（{value}）が最も高く、「{last}」（{low}）が最も低くなっています。
  gained: 「{group}」の構成比は、期間前半の{old}から後半の{new}に上がりました。
  lost: 「{group}」の構成比は、期間前半の{old}から後半の{new}に下がりました。
  range: "{by}別の{metric}は「{first}」（{high}）が最も高く、「{last}」（{low}）が最も低くなっています。"
  steady_range: 行数が十分な{by}のグループでは、{metric}は「{first}」（{high}）が最も高く、「{last}」（{low}）が最も低くなっています。
  level: "{by}別の{metric}は、どのグループでも{value}です。"
  most_rows: 最大のグループは「{first}」で、{rows}行あります。
  blank: "{by}のない{rows}行はどのグループにも入りませんが、全体の数値には含まれます。"
  one_small: "{by}の「{smallest}」は{rows}行しかなく、根拠としては不十分です。"
  small: "{by}の{all}グループのうち、「{smallest}」（{rows}行）など{count}グループは行数が少なく、根拠としては不十分です。"
  all_small: "{by}のグループはいずれも行数が少なく、根拠としては不十分です。"
concentration:
  fifth: "{all}件の{by}のうち、上位{members}件が{whole}の{share}を占めます。"
  narrow: 上位五分の一（{all}件中{members}件）が{whole}の{share}を占め、一部に集中しています。
  broad: 上位五分の一（{all}件中{members}件）は{whole}の{share}で、裾野は比較的広いといえます。
  leader: 最大は「{first}」の{value}で、構成比は{share}です。
distribution:
  typical: "{m}の中央値は{median}で、範囲は{min}から{max}までです。"
  middle: 中央の半数の行は{q1}から{q3}の間にあります。
  constant: どの行でも{m}は{min}です。
  pulled_up: 大きな値が平均を{mean}まで押し上げているため、典型的な行は中央値で見るほうが確かです。
  pulled_down: 小さな値が平均を{mean}まで押し下げているため、典型的な行は中央値で見るほうが確かです。
  extremes: "{m}の極端な値{count}件も合計と平均に含まれており、確認する価値があります。"
  negatives: "{m}の負の値{count}件は、合計で相殺されています。"
relationships:
  differs: "{average}の差が最も明確なのは{leading}別で、「{first}」は{high}、「{last}」は{low}です。"
  alike: 比べたどの区分でも、{average}に明確な差はありません。
  rises: 比べた数値の中では{column}が{m}と最も関係が強く、同じ向きに動きます（相関係数{r}）。
  falls: 比べた数値の中では{column}が{m}と最も関係が強く、逆の向きに動きます（相関係数{r}）。
  lockstep: "{column}列は{m}とほぼ連動しており（相関係数{r}）、実質的に同じものを表している可能性があります。"
  weak: 比べた数値（{columns}）と{m}の直線的な関係は弱く、最も近いのは{column}です（相関係数{r}）。
  caution: 列どうしの関連やグループ間の差は、因果関係を示すものではありません。
define:
  rows_used: "{table}のうち{m}が有限の数である行を使います。"
  settled_only: 読み方が未確定の列は除きます。
  all_rows: "{table}のすべての行を使います。"
  joined: "{by}は{other}のうち{key}が{column}と等しい行から取り、該当する行がなければ欠損です。"
  rows: "{table}の行数。"
  repeats: "{table}で、すべての列が前のいずれかの行と等しい行の数。欠損値どうしは等しいとみなします。"
  missing: "{table}で欠損値または無限大のある列ごとの、該当する行数と全行に対する百分率。"
  overall: 表全体の{formula}。
  first: "{table}で最も早い{date}（時刻を除く）。"
  last: "{table}で最も遅い{date}（時刻を除く）。"
  numbers: "{table}の次の各列の有限な値の最小値、中央値、平均、最大値：{columns}。"
  periods: "{date}の暦の{period}（週は月曜始まり）のうち行があるものごとの{formula}、行数、partial。partialは、最初または最後の期間で{partial}場合に1、それ以外は0です。"
  partial_rows: 行数が他の期間の中央値の70%未満の
  partial_calendar: 外側の端の行のない日数が他のどの期間の同じ端よりも多いか、その中央値より多くかつ行数が中央値の70%未満の
  full: "{periods}のうち不完全でない期間。"
  ends: "{periods}の最初と最後の期間。"
  windows: "{periods}の完全な期間による二つの区間の{formula}、境界、期間数、行数。recentは直近{length}期間、earlierはそれを{lag}期間さかのぼったものです。earlierが最初の完全な期間より前に及ぶ場合は両方を短くします。"
  groups_added: "{by}の値ごとの{formula}{average}、行数、全体（{by}のない行を含む）に対する百分率。負のグループがあれば構成比は空欄です。"
  average: 、平均
  halves: あわせて、{date}の初日と最終日の中間点までとそれより後の構成比、およびその差（ポイント）。
  groups_averaged: "{by}の値ごとの{formula}と行数。steadyは{small}行以上のグループに限った同じ値です。"
  unlabelled: "{by}のない行の数。"
  leaders: "{formula}（小数第六位まで、同順位は名前順）で上位10件の{by}と、全体（{by}のない行を含む）に対する百分率。負の値があれば構成比は空欄です。"
  parts: "{by}のすべての値と、{formula}で上位五分の一（切り上げ）の値それぞれの件数と、全体（{by}のない行を含む）に対する百分率。負の値があれば構成比は空欄です。"
  quartiles: "{m}の最小値、中央値、最大値、平均。q1とq3は、それぞれ25%、75%以上の行が超えない最小の値です。"
  extremes: "{m}の値の数、負の値の数、極端な値の数。極端な値とは、q1の下またはq3の上にq3 - q1の三倍を超えて離れた値です（q1とq3が等しければなし）。"
  bands: "{counts}の極端な値を除いた、{m}の区間（始点以上、次の始点未満）ごとの行数。区間は幅の倍数から始まり、幅は10の累乗の1、2、5倍のうち範囲を24で割った値以上{least}で最小のものです（範囲がなければ1）。"
  whole_bands: かつ1以上
  correlations: "{m}と次の各列のピアソン相関係数（小数第六位まで）とその絶対値：{columns}。両方が有限の行を使い、{small}行未満または定数の場合は空欄です。"
  leading: "{columns}の各列のうち、{m}の平均が全体の平均から標準誤差で最も離れた{small}行以上のグループを含む列。同順位は先に挙げた列とします。"
  leading_groups: "{leading}の値ごとの{m}の平均（二値の列は百分率）と行数。{small}行以上のグループでは、steadyは同じ平均、distanceは全体の平均との距離を全体の標本標準偏差で割り、行数の平方根を掛けた値（小数第四位まで）です。"
