# A particle depends on the sound before it, so none that varies directly follows a name or a value.
text:
  space: " "
  summary: 요약
  limits: 데이터의 한계
  method: 분석할 열과 합산 또는 평균 여부는 업무 지식 없이 열의 이름과 값을 보고 규칙에 따라 정했습니다.
metric: {sum: "{m} 합계", named: "{m} 합계", mean: "{m} 평균치", rate: "{m} 비율 수치", count: 행 수}
heading: {sum: "{m} 합계", named: "{m}", mean: "{m} 평균", rate: "{m} 비율", count: 행 수}
whole: {sum: "{m} 합계", named: "{m} 합계", count: 전체 행}
formula:
  sum: "{m}의 합계"
  mean: "{m}의 평균"
  rate: "{m} 값이 참 또는 1인 행의 백분율"
  count: 행 수
period: {day: 일, week: 주, month: 월, year: 연도}
at:
  day: "{at}"
  week: "{at} 시작 주"
  month: "{at}"
  year: "{at}년"
  span: "{start}~{end}"
axis:
  day: 날짜
  week: 주 시작일
  month: 월
  year: 연도
  rows: 행 수
  column: 열
  correlation: "{m} 상관계수"
  statistic: 통계량
  min: 최솟값
  median: 중앙값
  mean: 평균
  max: 최댓값
title:
  plan: "{table} 표준 분석"
  in_table: "{table}: {title}"
  overview: "{table} 개요와 데이터 품질"
  numbers: "{table}의 수치 한눈에 보기"
  trend: "{period}별 {heading}"
  breakdown: "{by}별 {heading}"
  concentration: "{by} 집중도"
  distribution: "{m} 분포"
  relationships: "{m} 관련 요인"
task:
  overview: "{table}의 행 수, 결측값, 중복 행을 셉니다."
  trend: "{date} 기준 {period}별 {metric}를 살펴보고, 불완전한 기간은 증감 계산에서 뺍니다."
  breakdown: "{by}별로 {metric}를 비교합니다."
  concentration: "{metric}가 상위 {by}에 얼마나 몰려 있는지 봅니다."
  distribution: "{m}의 일반적인 범위와 극단값을 찾습니다."
  relationships: "{m} 값과 함께 달라지는 열을 찾습니다."
caption:
  numbers: 주요 수치 열의 범위와 중심.
  trend: "{date} 기준 {period}별 {heading}."
  partial: 불완전해 보이는 기간은 옅게 표시했습니다.
  breakdown: "{by}별 {heading}."
  small: 옅은 막대는 행이 너무 적어 근거로 삼기 어렵습니다.
  concentration: "{metric} 기준 상위 {by}."
  distribution: "{m} 구간별 행 수."
  extremes: 극단값 {count}개는 그리지 않았습니다.
  correlations: "{m} 상관계수"
  correlations_explained: 각 열과 {m}의 상관계수이며, 막대가 길수록 선형 관계가 강합니다.
  leading: "{leading}별 {average}."
overview:
  overall: "{Metric}는 {value}입니다."
  dated: "{table} 표에는 {first}부터 {last}까지 {rows}개 행이 있습니다."
  one_date: "{table} 표에는 {first} 기준 {rows}개 행이 있습니다."
  undated: "{table} 표에는 {rows}개 행이 있습니다."
  one_row: "{table} 표에는 행이 하나뿐입니다."
  complete: "{table} 표에는 결측값이 없습니다."
  one_gap: "{table} 표의 {column} 열은 {rows}개 행({share})에 값이 없습니다."
  gaps: "{table} 표의 {count}개 열에 결측값이 있으며, {column} 열이 {share}에 이릅니다."
  no_repeats: 중복된 행은 없습니다.
  repeats: 앞선 행과 완전히 같은 {count}개 행도 그대로 집계했으며, 중복일 수 있습니다.
  unsettled: "{table}에서 확실하게 읽을 수 없었던 열({columns})은 분석에서 뺐으며, 해결 방법은 부록에 있습니다."
  few_rows: "{table} 표는 행이 너무 적어 일반적인 결론을 내리기 어렵습니다."
trend:
  rose_by: "{recent}의 {metric}는 {new}이며, {earlier}의 {old}보다 {percent} 늘었습니다."
  fell_by: "{recent}의 {metric}는 {new}이며, {earlier}의 {old}보다 {percent} 줄었습니다."
  rose: "{recent}의 {metric}는 {new}이며, {earlier}의 {old}보다 높습니다."
  fell: "{recent}의 {metric}는 {new}이며, {earlier}의 {old}보다 낮습니다."
  same: "{recent}의 {metric}는 {new}이며, {earlier} 대비 변화가 없습니다."
  range: 온전한 기간 중 {metric}는 {peak}에 가장 높았고({high}), {trough}에 가장 낮았습니다({low}).
  typical: 데이터가 있는 온전한 기간의 {period}별 평균은 {mean}입니다.
  flat: 온전한 기간마다 {metric}는 {value}입니다.
  lag_7: 요약의 증감은 같은 요일끼리 비교한 것입니다.
  lag_12: 요약의 증감은 전년 같은 달과 비교한 것입니다.
  partial_first: "{table}의 첫 기간({at})은 불완전해 보여 증감과 최고·최저 계산에서 뺐습니다."
  partial_last: "{table}의 마지막 기간({at})은 불완전해 보여 증감과 최고·최저 계산에서 뺐습니다."
breakdown:
  leads_share: "{by}별로는 “{first}”의 비중이 {whole}의 {share}에 이르러 가장 큽니다."
  even: "{by}별로는 {whole} 중 비중이 “{first}” {share}부터 “{last}” {least}까지 비교적 고릅니다."
  leads: "{by}별로는 “{first}”의 {metric}가 가장 크며, {value}입니다."
  tie: "{by}별로는 “{first}”, “{second}”의 {metric}가 각각 {value}에 이르러 공동 선두입니다."
  ahead: "{Metric}는 “{first}”({value}), “{second}”({next}) 순으로 큽니다."
  last: 가장 작은 그룹은 “{last}”({low})입니다.
  per_row: 행당 평균은 “{first}”({value})에서 가장 높고 “{last}”({low})에서 가장 낮습니다.
  gained: “{group}”의 비중은 전반기 {old}에서 후반기 {new}까지 늘었습니다.
  lost: “{group}”의 비중은 전반기 {old}에서 후반기 {new}까지 줄었습니다.
  range: "{by}별 {metric}는 “{first}”({high})에서 가장 높고 “{last}”({low})에서 가장 낮습니다."
  steady_range: 행이 충분한 {by} 그룹 중 {metric}는 “{first}”({high})에서 가장 높고 “{last}”({low})에서 가장 낮습니다.
  level: "{by}별 {metric}는 모든 그룹에서 {value}입니다."
  most_rows: 가장 큰 그룹은 “{first}”이며 {rows}개 행입니다.
  blank: "{by} 값이 없는 {rows}개 행은 어느 그룹에도 속하지 않지만 전체 수치에는 포함됩니다."
  one_small: "{by}의 “{smallest}” 그룹은 {rows}개 행뿐이어서 근거로 삼기 어렵습니다."
  small: "{by} 그룹 {all}개 중 “{smallest}”({rows}개 행) 등 {count}개는 행이 너무 적어 근거로 삼기 어렵습니다."
  all_small: "{by} 그룹은 모두 행이 너무 적어 근거로 삼기 어렵습니다."
concentration:
  fifth: "{by} {all}개 중 상위 {members}개의 비중은 {whole}의 {share}입니다."
  narrow: 상위 {members}개(전체 {all}개)의 비중이 {whole}의 {share}에 이르러 소수에 집중되어 있습니다.
  broad: 상위 {members}개(전체 {all}개)의 비중은 {whole}의 {share}이며, 기반이 비교적 넓습니다.
  leader: 가장 큰 항목은 “{first}”이며 {value}, 비중은 {share}입니다.
distribution:
  typical: "{m}의 중앙값은 {median}이며, 범위는 {min}부터 {max}까지입니다."
  middle: 가운데 절반의 행은 {q1}부터 {q3} 사이에 있습니다.
  constant: 모든 행에서 {m} 값은 {min}입니다.
  pulled_up: 큰 값이 평균을 {mean}까지 끌어올리므로, 일반적인 행은 중앙값으로 보는 편이 안전합니다.
  pulled_down: 작은 값이 평균을 {mean}까지 끌어내리므로, 일반적인 행은 중앙값으로 보는 편이 안전합니다.
  extremes: "{m}의 극단값 {count}개도 합계와 평균에 포함되어 있어 확인해 볼 만합니다."
  negatives: "{m}의 음수 값 {count}개는 합계에서 상계되었습니다."
relationships:
  differs: "{average}의 차이는 {leading}별로 가장 뚜렷하며, “{first}” {high}, “{last}” {low}입니다."
  alike: 비교한 구분 중 {average}에 뚜렷한 차이를 보이는 것은 없습니다.
  rises: 비교한 수치 중 {column} 열이 {m} 값과 가장 밀접하며 같은 방향으로 움직입니다(상관계수 {r}).
  falls: 비교한 수치 중 {column} 열이 {m} 값과 가장 밀접하며 반대 방향으로 움직입니다(상관계수 {r}).
  lockstep: "{column} 열은 {m} 값과 거의 함께 움직이므로(상관계수 {r}) 사실상 같은 것을 나타낼 수 있습니다."
  weak: 비교한 수치({columns})는 {m} 값과 선형 관계가 약하며, 그중에서는 {column} 열이 가장 가깝습니다(상관계수 {r}).
  caution: 열 사이의 관계와 그룹 간 차이는 함께 나타나는 경향일 뿐 인과관계를 뜻하지 않습니다.
define:
  rows_used: "{table}에서 {m} 값이 유한한 수인 행을 사용합니다."
  settled_only: 읽는 방식이 확정되지 않은 열은 제외합니다.
  all_rows: "{table}의 모든 행을 사용합니다."
  joined: "{by} 값은 {other}에서 {key} 값이 {column} 값과 같은 행에서 가져오며, 그런 행이 없으면 결측입니다."
  rows: "{table}의 행 수."
  repeats: "{table}에서 모든 열이 앞선 행과 같은 행의 수. 결측값끼리는 같다고 봅니다."
  missing: "{table}에서 결측값이나 무한대가 있는 열마다 해당 행의 수와 전체 행 대비 백분율."
  overall: 표 전체의 {formula}.
  first: "{table}에서 가장 이른 {date}(시각 제외)."
  last: "{table}에서 가장 늦은 {date}(시각 제외)."
  numbers: "{table}의 다음 열에 있는 유한한 값의 최솟값, 중앙값, 평균, 최댓값: {columns}."
  periods: >-
    {date} 기준으로 행이 있는 달력상의 {period}별(주는 월요일 시작) {formula}, 행 수, partial. partial은 첫 기간이나
    마지막 기간이 {partial} 1, 아니면 0입니다.
  partial_rows: 나머지 기간 행 수 중앙값의 70% 미만이면
  partial_calendar: >-
    바깥쪽 끝의 행 없는 날 수가 다른 모든 기간의 같은 쪽보다 많거나, 그 중앙값보다 많으면서 행 수가 중앙값의 70%
    미만이면
  full: "{periods}에서 불완전하지 않은 기간."
  ends: "{periods}의 첫 기간과 마지막 기간."
  windows: >-
    {periods}의 온전한 기간으로 구한 두 구간의 {formula}, 경계, 기간 수, 행 수. recent는 최근 최대 {length}개 기간이고 earlier는
    이를 {lag}개 기간 앞당긴 것입니다. earlier가 첫 온전한 기간보다 앞서면 둘 다 줄입니다.
  groups_added: >-
    {by} 값별 {formula}{average}, 행 수, 전체({by} 값이 없는 행 포함) 대비 백분율. 음수인 그룹이 있으면 비중은
    비워 둡니다.
  average: ", 평균"
  halves: 아울러 {date}의 첫날과 마지막 날의 중간 시점까지와 그 이후의 비중, 그리고 그 차이(%p).
  groups_averaged: "{by} 값별 {formula} 및 행 수. steady는 {small}행 이상인 그룹에 한해 같은 값을 담습니다."
  unlabelled: "{by} 값이 없는 행의 수."
  leaders: >-
    {formula} 기준(소수 여섯째 자리까지, 동률은 이름순) 상위 10개 {by} 값과 전체({by} 값이 없는 행 포함) 대비
    백분율. 음수가 있으면 비중은 비워 둡니다.
  parts: >-
    모든 {by} 값과 {formula} 기준 상위 5분의 1(올림) 각각의 개수와 전체({by} 값이 없는 행 포함) 대비 백분율. 음수가
    있으면 비중은 비워 둡니다.
  quartiles: "{m}의 최솟값, 중앙값, 최댓값, 평균. q1과 q3는 각각 행의 25%, 75% 이상이 넘지 않는 가장 작은 값입니다."
  extremes: >-
    {m} 값의 수, 음수의 수, 극단값의 수. 극단값은 q1 아래나 q3 위로 q3 - q1의 세 배보다 멀리 떨어진 값입니다(q1과
    q3가 같으면 없음).
  bands: >-
    {counts}의 극단값을 뺀 {m} 구간별(시작값 이상, 다음 시작값 미만) 행 수. 구간은 폭의 배수에서 시작하며, 폭은 10의
    거듭제곱의 1, 2, 5배 중 범위를 24로 나눈 값 이상{least}인 최솟값입니다(범위가 없으면 1).
  whole_bands: 이고 1 이상
  correlations: >-
    {m} 값과 다음 각 열의 피어슨 상관계수(소수 여섯째 자리까지)와 그 절댓값: {columns}. 둘 다 유한한 행을 쓰며,
    {small}행 미만이거나 값이 일정하면 비워 둡니다.
  leading: >-
    {columns} 열 가운데, {m} 평균이 전체 평균에서 표준오차 기준으로 가장 멀리 떨어진 {small}행 이상의 그룹이 속한 열.
    동률이면 먼저 적은 열입니다.
  leading_groups: >-
    {leading} 값별 {m} 평균(예/아니요 열은 백분율)과 행 수. {small}행 이상인 그룹에서 steady는 같은 평균이고,
    distance는 전체 평균과의 거리를 전체 표본 표준편차로 나누고 행 수의 제곱근을 곱한 값(소수 넷째 자리까지)입니다.
