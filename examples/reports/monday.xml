<testsuite name="shop">
  <testcase classname="shop.Cart" name="adds" time="1.2"/>
  <testcase classname="shop.Cart" name="totals" time="2.5"/>
  <testcase classname="shop.Checkout" name="pays" time="14.0"/>
  <testcase classname="shop.Checkout" name="refunds" time="9.0"/>
  <testcase classname="shop.Search" name="finds" time="6.0"/>
  <testcase classname="shop.Search" name="suggests" time="4.0"><flakyFailure/></testcase>
  <testcase classname="shop.Login" name="expires" time="12.0"/>
</testsuite>
